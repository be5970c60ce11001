"""Rule learners: PART and RIPPER, and their adapter to nominalizations."""
