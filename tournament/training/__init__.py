"""Training weights: from a user's options to the files and the learning curve."""
