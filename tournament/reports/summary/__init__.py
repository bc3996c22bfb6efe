"""A run's figures: everything that a table or a page shows."""
