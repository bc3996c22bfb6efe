"""Throughput on this machine, for `koikoi bench` and benchmarks/."""
