"""A match's notes and printed lines, in the order in which they came.

A player may be in another process or a sandbox, and may crash at any line. So its notes travel as its prints do:
before each call, and for each note, a line of JSON that says where in the match it is goes to standard error.
"""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated, Any

import msgspec

from koikoi.engine.observation import Observation
from koikoi.strategies.base import Strategy
from koikoi.strategies.loading.seeding import Wrapper
from koikoi.strategies.notes import MAX_NOTES, TOO_MANY, Note, listening
from koikoi.tournament.reports.replay.frames import MatchNote

_SEPARATOR = "\x1e"  # begins a line of ours, as in RFC 7464


class _Entry(msgspec.Struct, frozen=True):
    """A bot can print such a line too, so it is checked when it is read."""

    seat: Annotated[int, msgspec.Meta(ge=0, le=1)]
    round: Annotated[int, msgspec.Meta(ge=1)] | None = None
    turn: Annotated[int, msgspec.Meta(ge=1)] | None = None
    event: Annotated[int, msgspec.Meta(ge=0)] = 0
    note: Note | None = None


def _to_stderr(line: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):  # the bot may have closed it
            stream.flush()
    os.write(2, line.encode())


class Logged(Wrapper):
    """Writes where each call to a strategy is, and its notes."""

    def __init__(self, strategy: Strategy, write: Callable[[str], object] = _to_stderr) -> None:
        super().__init__(strategy)
        self._write = write

    def _call(self, method: str, obs: Observation) -> Any:
        def write(note: Note | None) -> None:
            entry = _Entry(obs.seat, obs.month, obs.turn + 1 if method == "act" else None, len(obs.history), note)
            self._write(f"{_SEPARATOR}{json.dumps(msgspec.to_builtins(entry))}\n")  # msgspec refuses a lone surrogate

        write(None)
        with listening(write):
            return getattr(self.strategy, method)(obs)


class NoteLog:
    """Reads what `Logged` players and their processes wrote. `names` are by seat."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._places = [_Entry(0), _Entry(1)]
        self._counts: Counter[_Entry] = Counter()
        self._notes: list[MatchNote] = []

    @property
    def notes(self) -> list[MatchNote]:
        return sorted(self._notes, key=lambda note: (note.round or 0, note.event, note.turn or 0))

    def read(self, text: str, owner: str | None = None) -> None:
        """Take whole lines from the process of the bot named `owner`."""
        for line in text.split("\n"):
            printed, _, ours = line.partition(_SEPARATOR)
            try:
                entry = msgspec.convert(json.loads(ours), _Entry) if ours else None
            except (ValueError, RecursionError, msgspec.ValidationError):
                entry, printed = None, line
            if printed.strip() and owner in self._names:
                self._add(self._places[self._names.index(owner)], Note.of(printed), printed=True)
            if entry:
                place = self._places[entry.seat] = msgspec.structs.replace(entry, note=None)
                if entry.note:
                    self._add(place, Note.of(*entry.note), printed=False)

    def _add(self, place: _Entry, note: Note, *, printed: bool) -> None:
        self._counts[place] += 1
        if self._counts[place] <= MAX_NOTES + 1:
            note = note if self._counts[place] <= MAX_NOTES else TOO_MANY
            self._notes.append(MatchNote(place.seat, place.round, place.turn, place.event, *note, printed))
