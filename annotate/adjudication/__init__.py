"""From votes to gold."""
