"""The game: cards, rules, dealing, moves, yaku and what a player may see. It knows no strategy."""
