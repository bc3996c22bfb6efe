"""Where tasks run: in the caller, on local workers, or on Dask."""
