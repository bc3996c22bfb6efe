"""How much faster `koikoi train` is on all cores than on one: `python -m benchmarks.training [--rounds N]`."""

import argparse
import tempfile
import time
from pathlib import Path

import koikoi
from koikoi.tournament.hosting.resources import cpu_count


def _seconds(out: Path, rounds: int, workers: int) -> float:
    began = time.perf_counter()
    koikoi.train(out, rounds=rounds, seed=1, workers=workers)
    return time.perf_counter() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1_000_000)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as name:
        warm, alone, together = (Path(name, f"{each}.npz") for each in ("warm", "alone", "together"))
        _seconds(warm, 5_000, 1)  # which may compile
        one, many = _seconds(alone, rounds, 1), _seconds(together, rounds, cpu_count())
        if alone.read_bytes() != together.read_bytes():
            raise SystemExit("the weights differ")
    print(f"{rounds:,} rounds: {one:.0f} s on one worker, {many:.0f} s on {cpu_count()}: {one / many:.2f}×")
