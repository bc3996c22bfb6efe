"""A run's copies of its bots. Each is made once, before the bot's first match, and the bot plays from nothing else."""

import dataclasses
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.copies import changes_to, check_unedited, make_copy
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.running.folders import homes_in, remove_if_empty
from koikoi.tournament.running.trial import completed, is_tried, tried
from koikoi.tournament.store import Store


@contextmanager
def copying(
    run: RunConfig, folder: Path, active: Sequence[int], stored: int, executors: ExecutorConfig
) -> Iterator[RunConfig]:
    """The run with all its players' files, copied. If the block fails, the copies of new players are taken back.

    The first `stored` players are in the store already.
    """
    new = [player for player in active if player >= stored]
    lone = [player for player in new if is_tried(run, run.players[player], executors)]
    players, homes, moves = list(run.players), homes_in(folder, run), {}
    for player, spec, outcome in tried(run, active, lone, executors) if lone else ():
        players[player], moves[player] = spec, outcome
    with ExitStack() as undo:
        for player in (each for each in active if players[each].files):
            if player in new:
                _claim(homes[player], undo, is_locked=stored > 0)
            make_copy(players[player], homes[player])
            if player in lone and not players[player].handle:  # a class object plays from memory
                players[player] = completed(run, players[player], homes[player], moves[player])
        yield dataclasses.replace(run, players=tuple(players))
        undo.pop_all()


def review(store: Store, run: RunConfig, notify: Callable[[str], object]) -> None:
    """Refuse stored players that have been edited and play on in `run`, and tell of other changes to their files."""
    gone, homes = run.retired | store.withdrawals.keys(), homes_in(store.folder, run)
    for player, spec in enumerate(store.config.players):
        if player not in gone and (changes := changes_to(spec)):
            check_unedited(spec, homes[player])
            notify(f"{spec.name} plays from the run's copy, though {changes[0]}.")


def _claim(home: Path, undo: ExitStack, *, is_locked: bool) -> None:
    """Make a new player's folder. In a run that we hold, an old one can only be a killed extension's."""
    if is_locked:
        shutil.rmtree(home, ignore_errors=True)
    missing = [parent for parent in home.parents if not os.path.lexists(parent)]
    try:
        home.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {home}: {error.strerror}") from None
    undo.callback(remove_if_empty, *missing)
    undo.callback(shutil.rmtree, home, ignore_errors=True)
