"""A match between a person at a terminal and a strategy."""
