"""What the compiled code stands on: caching, records, vectors and processor instructions. It knows no game."""
