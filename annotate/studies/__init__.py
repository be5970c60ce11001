"""Setting a study up: items, people, rounds and guidelines."""
