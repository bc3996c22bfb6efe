"""Tournaments and duels from Python. The arguments are the command line's flags; docs/tournaments.md has them."""

import os
from collections.abc import Iterable
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.rules_file import RulesLike
from koikoi.strategies.players import PlayerLike
from koikoi.tournament.config.options import RunOptions
from koikoi.tournament.config.run_config import Luck
from koikoi.tournament.config.seasons import Replacements
from koikoi.tournament.executors.config import ExecutorConfig
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running.progress import ProgressListener
from koikoi.tournament.running.runs import Runner

Folder = str | os.PathLike[str]


def run_tournament(
    players: Iterable[PlayerLike] = (),
    *,
    matches: int | None = None,
    months: int | None = None,
    rules: RulesLike | None = None,
    seed: int | None = None,
    workers: int | None = None,
    out: Folder | None = None,
    move_time: float | None = None,
    memory: int | None = None,
    luck: Luck = "auto",
    debug: bool = False,
    gauntlet: bool = False,
    extend: Folder | None = None,
    scheduler: str | None = None,
    isolate: bool = False,
    replace: Replacements = (),
    retire: Iterable[str] = (),
) -> Standings:
    """Play `matches` matches for each pairing of `players`, which are texts or `Strategy` classes, and store them."""
    options = RunOptions(
        players=players,
        matches=matches,
        months=months,
        rules=rules,
        seed=seed,
        move_time=move_time,
        memory=memory,
        luck=luck,
        isolate=isolate,
        gauntlet=gauntlet,
        replace=replace,
        retire=retire,
    )
    return play(options, ExecutorConfig(workers, debug, scheduler), ProgressListener(), out, extend)


def run_duel(
    first: PlayerLike,
    second: PlayerLike,
    *,
    elo0: float | None = None,
    elo1: float | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    matches: int | None = None,
    months: int | None = None,
    rules: RulesLike | None = None,
    seed: int | None = None,
    workers: int | None = None,
    out: Folder | None = None,
    move_time: float | None = None,
    memory: int | None = None,
    luck: Luck = "auto",
    debug: bool = False,
    extend: Folder | None = None,
    scheduler: str | None = None,
    isolate: bool = False,
) -> Standings:
    """Play until it is settled whether `first` is stronger, or for `matches` matches. See the result's `verdict`."""
    options = RunOptions(
        players=(first, second),
        matches=matches,
        months=months,
        rules=rules,
        seed=seed,
        move_time=move_time,
        memory=memory,
        luck=luck,
        isolate=isolate,
        is_duel=True,
        elo0=elo0,
        elo1=elo1,
        alpha=alpha,
        beta=beta,
    )
    return play(options, ExecutorConfig(workers, debug, scheduler), ProgressListener(), out, extend)


def resume(run: Folder, *, workers: int | None = None, debug: bool = False, scheduler: str | None = None) -> Standings:
    """Finish an interrupted run."""
    return Runner(ExecutorConfig(workers, debug, scheduler), ProgressListener()).resume(_path(run))


def play(
    options: RunOptions,
    executor_config: ExecutorConfig,
    listener: ProgressListener,
    out: Folder | None,
    extend: Folder | None,
) -> Standings:
    if "" in (out, extend):
        raise InputError("a run's folder needs a name, and this one is empty")
    if extend is None:
        return Runner(executor_config, listener).begin(options, None if out is None else _path(out))
    if out is not None and _path(out).resolve() != _path(extend).resolve():
        raise InputError("an extension stays in the run's own folder: leave out --out")
    return Runner(executor_config, listener).extend(options, _path(extend))


def _path(folder: Folder) -> Path:
    return Path(os.path.expanduser(folder))  # noqa: PTH111 - Path's raises on "~nobody"
