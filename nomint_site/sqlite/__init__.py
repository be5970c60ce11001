"""A database backend: SQLite, with writers taking turns."""
