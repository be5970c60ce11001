"""Tables as people save them, and the table of items."""
