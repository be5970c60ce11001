"""One model of text, and a reader per format."""
