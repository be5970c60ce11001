"""Accuracy and speed, measured beside a peer or baseline in the same run."""
