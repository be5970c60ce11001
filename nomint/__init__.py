"""The science of nominalizations, usable in a notebook without Django or Celery."""
