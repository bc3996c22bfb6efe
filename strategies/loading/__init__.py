"""From a `PlayerSpec` to a strategy that plays. This runs the code of bots."""
