"""The time and peak memory of `koikoi report --html` on a large run, and the run's size.

    python benchmarks/report_scale.py [--matches N] [--players N] [--json]

The exit status is 1 if a target is missed. Peak memory needs a POSIX system.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGETS = {"seconds": 10, "peak_mb": 500, "bytes_per_match": 300}
KOIKOI = [sys.executable, "-m", "koikoi"]
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def play(run: Path, matches: int, players: int) -> int:
    """Store at least `matches` matches between the quickest built-ins, and say how many."""
    pairings = math.comb(players, 2)
    each = 2 * math.ceil(matches / pairings / 2)
    field = [f"p{index}={('greedy', 'random')[index % 2]}" for index in range(players)]
    flags = ["--matches", str(each), "--seed", "1", "--out", str(run)]
    subprocess.run([*KOIKOI, "tournament", *field, *flags], check=True, stdout=subprocess.DEVNULL)
    return each * pairings


def measure_report(run: Path, page: Path, matches: int) -> dict[str, float]:
    """From start to exit, in a process of its own."""
    began = time.perf_counter()
    command = [*KOIKOI, "report", str(run), "--json", "--html", str(page)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as report:
        assert report.stdout
        output = report.stdout.read()
        _, status, usage = os.wait4(report.pid, 0)
    seconds = time.perf_counter() - began
    if status or json.loads(output)["matches"] != matches:
        raise SystemExit("the report failed, or did not count every match")
    return {
        "matches": matches,
        "seconds": round(seconds, 2),
        "peak_mb": round(usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6),
        "bytes_per_match": round((run / "run.sqlite").stat().st_size / matches),
        "page_kb": round(page.stat().st_size / 1e3),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--matches", type=int, default=1_000_000, help="in all (default: 1,000,000)")
    parser.add_argument("--players", type=int, choices=range(2, 101), default=5, metavar="N", help="default: 5")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder) / "run"
        figures = measure_report(run, Path(folder) / "report.html", play(run, arguments.matches, arguments.players))
    if arguments.json:
        print(json.dumps(figures))
    else:
        for name, value in figures.items():
            print(f"{name:<16}{value:>12,}" + (f"   target: under {TARGETS[name]}" if name in TARGETS else ""))
    return int(any(figures[name] >= target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
