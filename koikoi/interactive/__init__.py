"""A match between a person and a strategy. One `Session` serves both the terminal and the browser."""
