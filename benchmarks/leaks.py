"""The time that `find_leaks` takes, and whether its loss ranks the built-ins as their Elo does."""

import argparse
import tempfile
import time
from pathlib import Path

import koikoi

LADDER = ["champion", "learned", "ismcts", "montecarlo", "heuristic", "greedy", "random"]  # docs/strategies.md


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", default=LADDER)
    parser.add_argument("--matches", type=int, default=100)
    arguments = parser.parse_args()
    print("player       loss a match   seconds  first leak")
    for player in arguments.players:
        with tempfile.TemporaryDirectory() as folder:
            run = Path(folder, "run")
            koikoi.run_tournament([f"it={player}", "learned"], matches=arguments.matches, seed=1, out=run, luck="off")
            koikoi.find_leaks(run, "it", matches=1)  # compile and load first
            began = time.perf_counter()
            found = koikoi.find_leaks(run, "it", matches=arguments.matches)
            seconds = time.perf_counter() - began
        loss = f"{found.loss_per_match:6.1%} ±{100 * (found.margin or 0):4.1f}"
        print(f"{player:12} {loss}  {seconds:7.1f}  {found.leaks[0].kind if found.is_clear else '-'}", flush=True)


if __name__ == "__main__":
    main()
