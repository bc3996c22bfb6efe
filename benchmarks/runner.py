"""What the runner adds to a match: `python -m benchmarks.runner PYTHON`. It needs Node.js and bubblewrap."""

import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

_COLLECTOR = f"cmd:node {shlex.quote(str(Path(__file__).parents[1] / 'examples' / 'collector.js'))}"
_LOUD_BOT = """
import koikoi

print("loaded")

class Bot(koikoi.Strategy):
    def act(self, obs):
        return obs.legal_actions[0]
"""


def tournament(folder: str, *words: str) -> float:
    """The seconds for the whole command, from Python's start to the report."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "koikoi", "tournament", *words, "--seed", "1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def large_field() -> float:
    players = [f"player{number}={'greedy' if number % 2 else 'random'}" for number in range(100)]
    with tempfile.TemporaryDirectory(prefix="koikoi-bench-") as folder:
        tournament(folder, *players[:2], "--matches", "2")  # to fill the cache
        return 4 * 4950 / tournament(folder, *players, "--matches", "4")


def loads_of_twelve_bots() -> int:
    with tempfile.TemporaryDirectory(prefix="koikoi-bench-") as folder:
        for number in range(12):
            Path(folder, f"bot{number}.py").write_text(_LOUD_BOT)
        bots = [path.name for path in Path(folder).iterdir()]
        tournament(folder, *bots, "--matches", "4", "--workers", "2", "--out", "run")
        return Path(folder, "run", "run.log").read_text().count(": loaded")


if __name__ == "__main__":
    from contextlib import closing

    from benchmarks.release import against_release, release_parser, show, side_by_side
    from koikoi.strategies.players.parsing import parse_players
    from koikoi.tournament.hosting.config import HostConfig
    from koikoi.tournament.hosting.matches import MatchRange
    from koikoi.tournament.hosting.supervisor import Supervisor

    def rate(host: Supervisor, matches: MatchRange) -> float:
        return 2 * matches.pairs / host.play(matches).seconds

    def isolation(what: str, *players: str) -> None:
        matches = MatchRange(parse_players(players), (1, 2), 1, 0, 20)
        isolated, trusted = (Supervisor(HostConfig(move_time=10, memory=2048, isolate=each)) for each in (True, False))
        with closing(isolated), closing(trusted):
            turns = partial(rate, trusted, matches), partial(rate, isolated, matches)
            for turn in turns * 2:  # until Node has compiled the bot
                turn()
            side_by_side(f"trusted to isolated matches, {what}", *turns, 5)

    parser = release_parser(__doc__)
    parser.add_argument("--only", action="append", choices=("field", "loads", "isolation"))
    arguments = parser.parse_args()
    if "field" in (only := arguments.only or ("field", "loads", "isolation")):
        against_release("matches of 100 players at 4 a pairing", large_field, arguments.release, arguments.repeats)
    if "loads" in only:
        show("loads of 12 bots on 2 workers", str(loads_of_twelve_bots()))
    if "isolation" in only:
        isolation("collector.js v greedy", _COLLECTOR, "greedy")
        isolation("two of collector.js", f"a={_COLLECTOR}", f"b={_COLLECTOR}")
