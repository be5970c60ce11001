"""The part of the REST API that trains and reports on models."""
