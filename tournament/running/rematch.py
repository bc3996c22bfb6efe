"""One match of a stored run, played again by its bots. Nothing is stored."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from koikoi.tournament.config.lineup import Span
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.running.jobs import Job, check_loading, host_config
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

    hosting = host_config(run, folder, run.pairings[pairing])
    with executor_config.open(hosting, 1, sink, echo) as executor:
        check_loading(executor, hosting.players)
        batch = next(executor.map([Job.of(run, [Span(pairing, pair, 1)], side=side)]))[0].batch
    score = encoding.decode_play(batch.play, 2)["score"][side].tolist()
    return Rematch(run.names_of(pairing), (score[side], score[1 - side]), next(iter(batch.forfeits), None))
