"""Which matches to play, when to stop, withdrawals, and writing the store."""
