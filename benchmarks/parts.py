"""What the built-ins cost as parts of a user's bot: python -m benchmarks.parts"""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.release import show
from koikoi import Strategy, load_strategy, run_tournament

SEARCH = Path(__file__).parent.parent / "examples" / "numba_search.py"
REPEATS = 3


class Wrapped(Strategy):
    def __init__(self, player: str = "greedy") -> None:
        self.player = load_strategy(player)

    def act(self, obs):
        return self.player.act(obs)


class First(Strategy):
    def act(self, obs):
        return obs.legal_actions[0]


def microseconds(player: str, matches: int) -> tuple[float, float]:
    """For each of a player's decisions against `greedy`: its own time, as reports give it, and the whole run's."""
    spent = []
    for size in (2, matches + 2):  # the difference leaves out loading and the report
        with tempfile.TemporaryDirectory() as folder:
            began = time.process_time()
            run = run_tournament([f"a={player}", "greedy"], matches=size, seed=1, debug=True, luck="off", out=folder)
            spent.append(time.process_time() - began)
    return 1e3 * run["a"].ms_per_decision, 1e6 * (spent[1] - spent[0]) / run["a"].style.decisions


def in_turns(players: list[str], matches: int) -> list[list[float]]:
    for player in players:
        microseconds(player, 2)
    turns = [[microseconds(player, matches) for player in players] for _ in range(REPEATS)]
    return [list(map(statistics.median, zip(*times, strict=True))) for times in zip(*turns, strict=True)]


if __name__ == "__main__":
    held, bare, first = in_turns([f"{__file__}:Wrapped:player=heuristic", "heuristic", f"{__file__}:First"], 1000)
    show("heuristic held by a Python bot, over the bare one", f"{held[0] - bare[0]:+.1f} µs a decision")
    show("the same, with all that a run spends on a Python bot", f"{held[1] - bare[1]:+.1f} µs")
    show("all that it spends on one that does nothing", f"{first[1]:.1f} µs")
    mine, built_in = in_turns([f"{SEARCH}:sims=2000", "montecarlo:sims=2000"], 40)
    show("examples/numba_search.py's time, to montecarlo's", f"{mine[0] / built_in[0]:.2f}×")
