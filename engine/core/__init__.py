"""The rules, once, as kernels on bit sets. They check nothing: callers validate first."""
