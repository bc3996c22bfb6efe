"""What users' own code does, against a release: `python -m benchmarks.everyday PYTHON`."""

import shlex
from pathlib import Path
from runpy import run_path

_ROOT = Path(__file__).parents[1]


def collector_matches() -> float:
    matches_between = run_path(str(_ROOT / "koikoi" / "bench" / "everyday.py"))["matches_between"]
    return matches_between(f"cmd:node {shlex.quote(str(_ROOT / 'examples' / 'collector.js'))}", "greedy")


if __name__ == "__main__":
    from benchmarks.release import against_release, release_parser
    from koikoi.bench import everyday

    workloads = {
        "grabber": ("matches of the README's bot against greedy", everyday.grabber_matches),
        "planner": ("matches of a bot that reads progress, against greedy", everyday.planner_matches),
        "two-bots": ("matches of two Python bots", everyday.two_bot_matches),
        "collector": ("matches of examples/collector.js against greedy", collector_matches),
        "search": ("Round.copy() and apply()", everyday.copies_and_moves),
        "pettingzoo": ("PettingZoo steps", everyday.pettingzoo_steps),
        "encode": ("encode", everyday.encodings),
    }
    parser = release_parser(__doc__)
    parser.add_argument("--only", action="append", choices=workloads)
    arguments = parser.parse_args()
    for name in arguments.only or workloads:
        against_release(*workloads[name], arguments.release, arguments.repeats)
