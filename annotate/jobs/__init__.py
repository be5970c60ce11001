"""Background jobs: queueing them, running them under a lease, and showing them."""
