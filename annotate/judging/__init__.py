"""Handing items to judges and recording what they say."""
