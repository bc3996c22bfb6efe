"""What `koikoi tune` gains, and the share of its time that goes into matches.

    python -m benchmarks.tuning [--only LABEL ...]

The share is the time that a tournament takes for as many matches between the same players, over the tuning's time.
"""

import argparse
import tempfile
import time
from pathlib import Path

import koikoi

_BOT = str(Path(__file__).parent.parent / "examples" / "tunable.py")
_WEIGHTS = {"caution": (1, 6), "shortfall": (0.5, 3), "winning_bonus": (0, 5), "stopping_bonus": (0, 4)}
_CALLS = {"brights_bonus": (0.5, 2), "call_gain": (0.5, 3), "call_loss": (0.5, 3), "call_race": (0, 1)}
CASES = {
    "python": (_BOT, {"bright": (0, 10), "animal": (0, 10), "ribbon": (0, 10), "call_until": (0, 16)}, 8000),
    "heuristic": ("heuristic", _WEIGHTS | _CALLS, 40_000),
}


def measure(label: str, folder: Path) -> None:
    player, params, matches = CASES[label]
    koikoi.run_tournament([player, player], matches=2, out=folder / "warm-up")
    began = time.perf_counter()
    tuning = koikoi.tune(player, params, matches=matches, seed=1, luck="off", out=folder / "tuning").tuning
    tuned = time.perf_counter()
    koikoi.run_tournament([f"tuned={tuning.player}", player], matches=matches, luck="off", out=folder / "tournament")
    share = (time.perf_counter() - tuned) / (tuned - began)
    print(f"{label}: {matches:,} matches in {tuned - began:.0f} s, a share of {share:.2f}")
    print(f"  {tuning.values}\n  {tuning.conclusion}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    for label in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            measure(label, Path(folder))


if __name__ == "__main__":
    main()
