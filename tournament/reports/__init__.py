"""What a run shows: its standings and its matches, in the terminal and as pages."""
