"""Many rounds at once, a round to each byte of a vector: the rules of `core`, for playouts."""
