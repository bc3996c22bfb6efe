"""The Strategy interface, the built-in players, search and learning. It knows no tournament."""
