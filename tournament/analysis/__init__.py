"""Questions about one player: is it fit to enter, where does it go wrong, and how does its training go."""
