"""The REST API. Its endpoints call the same functions as the pages."""
