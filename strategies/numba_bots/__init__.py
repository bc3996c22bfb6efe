"""Users' bots in numba: compiling and caching their functions, and what those can hold and call."""
