"""A match as a viewer shows it, frame by frame. The terminal and the pages draw the same frames."""
