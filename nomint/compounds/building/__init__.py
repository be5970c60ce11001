"""Rebuild the bundled English tables and the default model from their published sources."""
