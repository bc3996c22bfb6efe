"""Policies that need no search, as kernels. A built-in plays by each, and the searches play worlds out by them."""
