"""A competition that one command keeps up to date with a folder of entries."""
