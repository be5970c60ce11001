"""Settings, URLs, the Celery app and the commands."""
