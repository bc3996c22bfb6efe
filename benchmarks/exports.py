"""The time and peak memory of `koikoi export`, for each format and table.

    python -m benchmarks.exports [--matches N] [--only LABEL ...]

The default run has a million decisions. Peak memory needs a POSIX system.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report_scale import BYTES_PER_RSS_UNIT, KOIKOI, play
from koikoi import Standings

EXPORTS = {
    "npz": ["--format", "npz"],
    "decisions": ["--format", "csv", "--table", "decisions"],
    "rounds": ["--format", "csv", "--table", "rounds"],
    "jsonl": ["--format", "jsonl"],
}


def measure(run: Path, flags: list[str]) -> str:
    """From start to exit, in a process of its own."""
    out, began = run / "export", time.perf_counter()
    with subprocess.Popen([*KOIKOI, "export", str(run), *flags, "--out", str(out)]) as export:
        _, status, usage = os.wait4(export.pid, 0)
    if status:
        sys.exit("the export failed")
    seconds, peak = time.perf_counter() - began, usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6
    processor, size = usage.ru_utime + usage.ru_stime, out.stat().st_size / 1e6
    return f"{seconds:5.1f} s ({processor:.1f} s of CPU), {peak:.0f} MB of memory, {size:.0f} MB written"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=7100)
    parser.add_argument("--only", nargs="+", choices=EXPORTS, default=list(EXPORTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        matches = play(run := Path(folder, "run"), arguments.matches, 2)
        print(f"{matches:,} matches, {sum(each.style.decisions for each in Standings.load(run).players):,} decisions")
        for label in arguments.only:
            print(f"{label:<10}", measure(run, EXPORTS[label]), flush=True)


if __name__ == "__main__":
    main()
