"""The value network, an NNUE: its features, how it values a move, and how it is stored."""
