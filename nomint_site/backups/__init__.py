"""Backups. One is a zip of a SQLite database and the stored files, whichever database made it."""
