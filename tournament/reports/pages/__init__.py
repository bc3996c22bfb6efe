"""Self-contained HTML pages: a run's report, a match's replay, and a player's leaks."""
