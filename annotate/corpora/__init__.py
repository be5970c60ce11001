"""Importing corpora and tables of items."""
