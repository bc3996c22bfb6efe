"""What the built-ins cost as parts of a user's bot: python -m benchmarks.parts"""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.release import show
from koikoi import Strategy, load_strategy, run_tournament
from koikoi.tournament.store import Store
from koikoi.tournament.store.styles import as_records

SEARCH = Path(__file__).parent.parent / "examples" / "numba_search.py"
REPEATS = 3


class Wrapped(Strategy):
    def __init__(self, player: str = "greedy") -> None:
        self.player = load_strategy(player)

    def act(self, obs):
        return self.player.act(obs)


def microseconds(player: str, matches: int) -> float:
    """For each of the player's decisions, all that a run spends on playing it against `greedy`."""
    with tempfile.TemporaryDirectory() as folder:
        spent = []
        for index, size in enumerate((2, matches + 2)):  # the difference leaves out loading and the report
            began = time.process_time()
            run_tournament([f"a={player}", "greedy"], matches=size, seed=1, debug=True, out=f"{folder}/{index}")
            spent.append(time.process_time() - began)
        with Store.open(Path(folder, "1")) as store:
            decisions = as_records(store.styles(0))[0]["decisions"]
    return 1e6 * (spent[1] - spent[0]) / decisions


def compare(ours: str, theirs: str, matches: int) -> tuple[float, float]:
    microseconds(ours, 2)
    turns = [(microseconds(ours, matches), microseconds(theirs, matches)) for _ in range(REPEATS)]
    ours_time, theirs_time = map(statistics.median, zip(*turns, strict=True))
    return ours_time, theirs_time


if __name__ == "__main__":
    for name in ("greedy", "learned"):
        wrapped, bare = compare(f"{__file__}:Wrapped:player={name}", name, 1000)
        show(f"{name} held by a Python bot, over the bare one", f"{wrapped - bare:+.1f} µs a decision")
    mine, built_in = compare(f"{SEARCH}:sims=2000", "montecarlo:sims=2000", 60)
    show("examples/numba_search.py's time, to montecarlo's", f"{mine / built_in:.2f}×  ({built_in:.0f} µs a decision)")
