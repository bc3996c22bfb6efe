"""Schedule, referee, workers, store, ratings and reports. It knows no command line."""
