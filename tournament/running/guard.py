"""Stops a run before it stores a match in which a bot wanted more than its copy holds."""

import dataclasses
import glob
import tempfile
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import partial
from os.path import isfile
from pathlib import Path
from typing import Any

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.copies import changes_to, files_matching
from koikoi.strategies.loading.journal import Entry, looked_for, read_journal
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.executors.base import POLL_SECONDS, Done, Executor, Task
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import OUT_OF_MEMORY, TIMEOUT
from koikoi.tournament.hosting.host import Host
from koikoi.tournament.hosting.matches import MatchRange
from koikoi.tournament.running.jobs import Job, LoadError, check_loading
from koikoi.tournament.running.trial import DECLARE, needs_more
from koikoi.tournament.store import Forfeit


class GuardedExecutor(Executor):
    """Passes tasks on, and checks each answer. `lone` names the players whose files were found by trying them."""

    def __init__(self, executor: Executor, hosting: HostConfig, lone: Container[str]) -> None:
        self._executor, self._hosting, self._lone = executor, hosting, lone
        self._players = {spec.name: spec for spec in hosting.players}
        files = [file for spec in hosting.players for file in spec.files]
        self._stamps = {file.path: _stamp(file.path) for file in files}
        self._outputs = {file.path for file in files if not file.checked}
        self._examined: set[tuple[str, str]] = set()

    @property
    def workers(self) -> int:
        return self._executor.workers

    def submit(self, task: Task[Any]) -> None:
        self._executor.submit(partial(_with_files_read, task))

    def collect(self, seconds: float = POLL_SECONDS) -> list[Done]:
        done = []
        for submitted, (answer, files_read, missed) in self._executor.collect(seconds):
            assert isinstance(submitted, partial)
            for name, path in files_read:
                self._check_read(self._players[name], path)
            for name, pattern in sorted(missed - self._examined):
                self._check_missed(self._players[name], pattern)
            self._examined |= missed
            if isinstance(task := submitted.args[0], Job):
                for matches, timed in zip(task.ranges.values(), answer, strict=False):
                    for forfeit in timed.batch.forfeits:
                        self._check_forfeit(matches, forfeit)
            done.append((task, answer))
        return done

    def close(self) -> None:
        self._executor.close()

    def check_loading(self) -> None:
        try:
            check_loading(self, self._players.values())
        except LoadError as error:
            advice = f"\nIf the run's copy of it lacks a file: {DECLARE}"
            raise LoadError(
                {name: text + advice * (name in self._lone) for name, text in error.causes.items()}
            ) from None

    def _check_missed(self, spec: PlayerSpec, pattern: str) -> None:
        """`pattern` has no match in the copy."""
        if spec.name in self._lone and (found := next(files_matching(glob.escape(str(spec.root)) + pattern), None)):
            raise _lacks(spec, [found])

    def _check_read(self, spec: PlayerSpec, path: str) -> None:
        """`path` lies outside the copy."""
        if path in self._stamps or spec.name not in self._lone:
            if self._stamps.setdefault(path, _stamp(path)) != _stamp(path) and path not in self._outputs:
                raise InputError(
                    f"{path} has changed, and {spec.name} reads it there, not in the run's copy. No match was stored "
                    "since: restore the file, and resume. A bot that finds its files from __file__ needs no such care"
                )
        elif isfile(path) and not path.endswith(".py"):  # which would be a library that was imported before the trial
            raise _lacks(spec, [path])

    def _check_forfeit(self, matches: MatchRange, forfeit: Forfeit) -> None:
        """Play a lone bot's first forfeit of each kind again from its own files, to see if the copy is to blame."""
        spec = matches.players[forfeit.player]
        if (kind := (spec.name, forfeit.reason)) in self._examined or forfeit.reason in (TIMEOUT, OUT_OF_MEMORY):
            return
        self._examined.add(kind)
        if spec.name not in self._lone or spec.handle or not spec.files or changes_to(spec):
            return
        match = dataclasses.replace(matches, first_pair=forfeit.pair, pairs=1, side=forfeit.side)
        with tempfile.TemporaryDirectory(prefix="koikoi-") as journals:
            hosting = dataclasses.replace(self._hosting, players=match.players, journals=Path(journals))
            if needs_more(spec, match, hosting):
                read = {*read_journal(hosting.journal_of(spec))[Entry.READ]} - self._stamps.keys()
                raise _lacks(spec, sorted(filter(isfile, read)), f"\nFrom the copy, it fails with: {forfeit.detail}")


def _with_files_read(task: Task[Any], host: Host) -> tuple[Any, list[tuple[str, str]], set[tuple[str, str]]]:
    """A task's answer and, by player, the files read on this machine outside any copy and those missed in its own."""
    answer, config, files_read, missed = task(host), host.config, [], set()
    for spec in config.players:
        journal = read_journal(config.journal_of(spec))
        read = {*journal[Entry.READ], *journal[Entry.DECLARED]} - {*journal[Entry.WRITTEN]}
        for path in read:
            if not any(_is_the_runs(Path(path), home) for home in config.copies.values()):
                files_read.append((spec.name, path))
        if spec.name in config.copies:
            home = glob.escape(str(config.copies[spec.name]))
            for pattern in looked_for(journal).union(map(glob.escape, read)):
                if Path(pattern).is_relative_to(home) and not any(files_matching(pattern)):
                    missed.add((spec.name, pattern.removeprefix(home)))
    return answer, files_read, missed


def _is_the_runs(path: Path, home: Path) -> bool:
    """Whether the runner or a rival read it, in a process that they share with the bot."""
    return path.is_relative_to(home.parent) or (path.parent == home.parent.parent and path.name.startswith("run."))


def _stamp(path: str) -> tuple[int, ...]:
    """Differs once a file has been written to, replaced or deleted."""
    with suppress(OSError):
        return (found := Path(path).stat()).st_mtime_ns, found.st_ctime_ns, found.st_size
    return ()


def _lacks(spec: PlayerSpec, paths: Iterable[str], more: str = "") -> InputError:
    wanted = ", ".join(paths) or "a file"
    return InputError(f"{spec.name} wants {wanted}, which the run's copy of it lacks. {DECLARE}{more}")
