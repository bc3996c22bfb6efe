"""What a run is to play: the options that a user gives, and the configuration that is stored."""
