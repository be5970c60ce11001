"""Exports of a study as it stands, and releases that never change."""
