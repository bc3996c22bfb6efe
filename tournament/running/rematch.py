"""One match of a stored run, played again by its bots. Nothing is stored."""

import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from koikoi.tournament.config.run_config import Span
from koikoi.tournament.executors.config import ExecutorConfig
from koikoi.tournament.executors.local import perform
from koikoi.tournament.running.jobs import Job
from koikoi.tournament.running.session import check_loading
from koikoi.tournament.store import Forfeit, Store, encoding


@dataclass(frozen=True)
class Rematch:
    """`names` and `score` have the pairing's first player first."""

    names: tuple[str, str]
    score: tuple[int, int]
    forfeit: Forfeit | None


def rematch(folder: Path, number: int, executor_config: ExecutorConfig, echo: Callable[[str], object]) -> Rematch:
    """A bot that has changed since is played from the run's copy. `echo` is given what the bots print."""
    with Store.open(folder) as store:
        run, folder = store.config, store.folder
    pairing, pair, side = run.place_of(number)

    def sink(record: logging.LogRecord) -> None:
        if not record.getMessage().startswith("worker started"):
            echo(record.getMessage())

    with closing(executor_config.open(run, folder, 1, sink, echo)) as pool:
        check_loading(pool, run.pairings[pairing][:2])
        batch = perform(pool, Job(Span(pairing, pair, 1), float("inf"), side)).batch
    score = encoding.decode_play(batch.play, 2)["score"][side].tolist()
    return Rematch(run.names_of(pairing), (score[side], score[1 - side]), next(iter(batch.forfeits), None))
