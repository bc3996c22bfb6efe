"""A match as a viewer shows it, step by step. The terminal and the pages draw the same steps."""
