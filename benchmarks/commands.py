"""The time and memory of whole commands, from start to exit."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import koikoi, show
from koikoi import Standings
from koikoi.bench.suite import BOTS
from koikoi.bench.workloads import require
from koikoi.tournament.hosting.resources import cpu_count

_CHEAP = "tournament", "greedy", "random", "--seed", 1
_SELDOM = 5  # a look at memory takes a share of a core from the compilers


def start() -> None:
    """A first command, which compiles, and a second."""
    for what, words in ("a Python bot against greedy", [f"{BOTS}:Grabber", "greedy"]), ("every built-in", []):
        with TemporaryDirectory() as folder:
            command = "tournament", *words, "--matches", 2
            cold, warm = (koikoi(folder, *command, every=_SELDOM, KOIKOI_CACHE_DIR=folder) for _ in range(2))
        show(f"a tournament of {what}", f"{cold.seconds:.1f} s the first time, then {warm.seconds:.1f} s")


def scale() -> None:
    """A million matches, their report, and a hundred players."""
    with TemporaryDirectory() as folder:
        koikoi(folder, *_CHEAP, "--matches", 2)  # which may compile
        for matches in (100_000, 1_000_000):
            show(f"{matches:,} matches", str(koikoi(folder, *_CHEAP, "--matches", matches, "--out", matches)))
        show("  stored for each", f"{Path(folder, str(matches), 'run.sqlite').stat().st_size / matches:.0f} bytes")
        show("  their report, with its page", str(koikoi(folder, "report", matches, "--html", "page.html")))
        field = [f"player{number}={('random', 'greedy')[number % 2]}" for number in range(100)]
        show("100 players at 4 matches a pairing", str(koikoi(folder, "tournament", *field, "--matches", 4)))


def exports() -> None:
    """A million decisions in each format."""
    with TemporaryDirectory() as folder:
        koikoi(folder, *_CHEAP, "--matches", 7100, "--out", "run")
        decisions = sum(each.style.decisions for each in Standings.load(Path(folder, "run")).players)
        for flags in ("npz", "csv --table decisions", "csv --table rounds", "jsonl"):
            cost = koikoi(folder, "export", "run", "--format", *flags.split(), "--out", "export")
            written = Path(folder, "export").stat().st_size / 1e6
            show(f"{decisions:,} decisions as {flags}", f"{cost}; {written:,.0f} MB written")


def training() -> None:
    """`koikoi train` on all cores against one."""
    with TemporaryDirectory() as folder:

        def seconds(name: str, rounds: int, workers: int) -> float:
            flags = "--rounds", rounds, "--workers", workers, "--seed", 1
            return koikoi(folder, "train", "--out", name, *flags, every=_SELDOM).seconds

        seconds("compiled.npz", 5_000, 1)
        one, many = seconds("one.npz", 500_000, 1), seconds("many.npz", 500_000, cpu_count())
        require(Path(folder, "one.npz").read_bytes() == Path(folder, "many.npz").read_bytes(), "weights")
    show(f"training on {cpu_count()} workers, to 1", f"{one / many:.2f}×  ({many:.0f} s to {one:.0f} s)")
