"""The value network: what it sees, how it judges a move, and how it is trained and stored."""
