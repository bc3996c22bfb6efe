"""Naming players: from the text that a user types to a `PlayerSpec`. No code of a bot runs here."""
