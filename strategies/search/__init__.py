"""Search over worlds that fit what a player has seen: playouts, flat Monte Carlo and tree search."""
