"""Logging in, one-time links, and the admin's page of people."""
