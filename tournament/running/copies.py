"""A run's copies of its bots: kept up to date with what the bots use, and played when the originals are gone."""

import dataclasses
import tempfile
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.loading.copies import change_to, choose_source, moved_to, snapshot
from koikoi.strategies.loading.journal import as_observed
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.running.folders import homes_in
from koikoi.tournament.store import Store


class PlayerCopies:
    """For one start, resume or extension. Players that are `inactive` play no more, and may have been mended since."""

    def __init__(self, run: RunConfig, folder: Path, inactive: Container[int], notify: Callable[[str], object]) -> None:
        self._run, self._homes, self._notify = run, homes_in(folder, run), notify
        self._sources = [
            moved_to(spec, home) if player in inactive else choose_source(spec, home, notify)
            for player, (spec, home) in enumerate(zip(run.players, self._homes, strict=True))
        ]
        self._journals = tempfile.TemporaryDirectory(prefix="koikoi-")
        self._watched = {
            player: Path(self._journals.name, str(player))
            for player, spec in enumerate(run.players)
            if self._sources[player] is spec and (spec.files or spec.form != Form.BUILTIN)
        }
        self._sizes: dict[int, int] = {}
        self._old_places: set[tuple[int, str]] = set()

    @property
    def to_play(self) -> RunConfig:
        """The run as executors are to play it: each bot's original with a journal, or else its copy."""
        players = [
            self._observed(player) if player in self._watched else source for player, source in enumerate(self._sources)
        ]
        return dataclasses.replace(self._run, players=tuple(players))

    def update(self) -> RunConfig:
        """Copy what is new, and return the run with all the files that are known by now."""
        for player, journal in self._watched.items():
            size = journal.stat().st_size if journal.exists() else 0
            if self._sizes.get(player) != size:
                self._sizes[player] = size
                self._keep(player, self._observed(player, self._notify))
        return self._run

    def change(self, player: int, change: Callable[[PlayerSpec], PlayerSpec]) -> None:
        """Change anything about a player but its files."""
        players = list(self._run.players)
        players[player], self._sources[player] = change(players[player]), change(self._sources[player])
        self._run = dataclasses.replace(self._run, players=tuple(players))

    def save(self, store: Store) -> None:
        if self.update() != store.config:
            store.extend(self._run)

    def tidy(self) -> None:
        """After play, when no worker needs them: delete the files that have moved within a copy, or are output."""
        for player, place in self._old_places:
            if all(file.place != place for file in self._run.players[player].files):
                with suppress(OSError):
                    (self._homes[player] / place).unlink()

    def close(self) -> None:
        self._journals.cleanup()

    def _observed(self, player: int, notify: Callable[[str], object] = lambda _: None) -> PlayerSpec:
        return as_observed(dataclasses.replace(self._run.players[player], journal=str(self._watched[player])), notify)

    def _keep(self, player: int, spec: PlayerSpec) -> None:
        before, home = self._run.players[player], self._homes[player]
        # A file that only changes its place comes from the copy, since its original may have been edited meanwhile.
        copies = zip(before.files, moved_to(before, home).files, strict=True)
        intact = {file.path: copy.path for file, copy in copies if not change_to(copy)}
        files = tuple(file._replace(path=intact.get(file.path, file.path)) for file in spec.files)
        try:
            snapshot(dataclasses.replace(spec, files=files), home)
        except OSError as error:
            raise InputError(f"cannot copy {spec.name} into {home}: {error.strerror}") from None
        self._old_places |= {(player, file.place) for file in before.files}
        players = (*self._run.players[:player], dataclasses.replace(spec, journal=""), *self._run.players[player + 1 :])
        self._run = dataclasses.replace(self._run, players=players)
