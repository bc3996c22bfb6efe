"""One match of a stored run, played again by its bots to hear their reasons. Nothing is stored."""

import dataclasses
import logging
import os
import shlex
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from koikoi.engine.errors import InputError, check_range, unknown
from koikoi.engine.text import printable_lines
from koikoi.strategies.champion import Champion
from koikoi.strategies.loading.copies import changes_to, moved_to
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.analysis.annotating import MATCH_SIMS, annotate_match
from koikoi.tournament.analysis.debugging import TurnDebugger
from koikoi.tournament.analysis.note_log import Logged, NoteLog
from koikoi.tournament.config.describing import Notify
from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.options import Folder, Replacements
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.config.seasons import by_name
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.output import LOG
from koikoi.tournament.reports.replay.frames import MatchNote, Replay
from koikoi.tournament.running.jobs import Job, build_environments, check_loading, host_config
from koikoi.tournament.store import MatchBatch, Matches, Store, encoding
from koikoi.tournament.store.records import MatchRecord, StoredRecords

_MOST_TURNS = 48


class Divergence(NamedTuple):
    """The first decision at which a rematch departs from the stored match. A move is an action, or "forfeit"."""

    round: int
    turn: int
    seat: int
    was: str
    now: str


@dataclasses.dataclass(frozen=True, repr=False)
class Rematch:
    """A match as it went this time. `print` gives its players' notes and its result."""

    record: MatchRecord
    notes: list[MatchNote]
    first_difference: Divergence | None
    """None if every move was the same, or the run has no moves to compare."""
    place: tuple[int | None, int | None]
    """The round and the turn that were asked for."""

    def to_json(self) -> dict[str, Any]:
        record, keys = self.record, ("round", "turn", "seat", "text", "values", "printed")
        return {
            "match": record.number,
            "players": list(record.names),
            "score": list(record.score),
            "forfeit": record.forfeit and record.forfeit._asdict(),
            "notes": [{key: getattr(note, key) for key in keys} for note in self.notes],
            "first_difference": self.first_difference and self.first_difference._asdict(),
        }

    def __str__(self) -> str:
        from koikoi.tournament.reports.terminal.transcript import note_listing  # rich is slow to import

        record, (first, second) = self.record, self.record.names
        lines = list(note_listing(Replay(record), self.notes, *self.place))
        if change := self.first_difference:
            where = f"round {change.round}, turn {change.turn}, {record.names[change.seat]}"
            lines.append(f"The first difference from the run is in {where}: was {change.was}, now {change.now}.")
        result = f"{record.score[0]}–{record.score[1]}"
        if forfeit := record.forfeit:
            result = f"{record.names[forfeit.seat]} forfeits: {forfeit.reason}\n{forfeit.detail}"
        return printable_lines("\n".join([*lines, f"Match {record.number}, {first} against {second}: {result}"]))

    __repr__ = __str__


def rematch(
    run: Folder,
    match: int,
    *,
    round: int | None = None,
    turn: int | None = None,
    replace: Replacements = (),
    html: str | os.PathLike[str] | None = None,
    debug: bool = False,
    isolate: bool = False,
    notify: Notify = lambda text: print(printable_lines(text), file=sys.stderr),
) -> Rematch:
    """Play a match again with the same deals and random numbers. The keywords are the flags of `koikoi rematch`."""
    with Store.open(run) as store:
        config, folder, records = store.config, store.folder, StoredRecords(store)
        pairing, pair, side = config.place_of(match)
        stored = records.match(match) if any(store.matches(span := Span(pairing, pair, 1))) else None
    if turn is not None and round is None:
        raise InputError("--turn counts within a round: give --round too")
    for what, number, most in (("the round", round, config.rules.months), ("the turn", turn, _MOST_TURNS)):
        check_range(what, 1 if number is None else number, 1, most)
    config, hosting = _hosting(config, folder, pairing, replace, isolate, notify)
    log, debugger = NoteLog([hosting.players[seat ^ side].name for seat in (0, 1)]), TurnDebugger(round, turn, notify)
    wrap = (lambda strategy: Logged(debugger.watch(strategy), log.read)) if debug else Logged
    batch = _play(dataclasses.replace(hosting, wrap=wrap), Job.of(config, [span], side=side), debug, log, notify)
    results, leads = encoding.decode_play(batch.play, 2), encoding.decode_leads(batch.leads)
    record = records.record(Matches(span, results, leads, {each.side: each for each in batch.forfeits}, True), side)
    if round and not any((each.round, turn or each.turn) == (round, each.turn) for each in record.decisions()):
        notify(f"No move was made in {f'turn {turn} of ' * bool(turn)}round {round}.")
    elif debug and round and not debugger.stops:
        notify("The debugger never stopped: no bot that is written in Python decided there.")
    difference = _first_difference(stored, record) if stored else None
    if replace and stored and stored.rounds and record.rounds and not difference:
        notify("Every move is the same as in the run.")
    if html is not None:
        from koikoi.tournament.reports.pages.replay import write_replay

        opening = (round, turn or 1) if round else None
        write_replay(record, html, annotate_match(record, Champion(MATCH_SIMS)), log.notes, opening)
    notes = [note for note in log.notes if round in (None, note.round) and turn in (None, note.turn)]
    return Rematch(record, notes, difference, (round, turn))


def _hosting(
    config: RunConfig, folder: Path, pairing: int, replace: Replacements, is_foreign: bool, notify: Notify
) -> tuple[RunConfig, HostConfig]:
    """The run with other code under some of its names, since a name seeds its player, and a host for the pairing."""
    players, replaced, isolate = list(config.players), set(), is_foreign or config.isolate
    for player in config.pairings[pairing]:
        if (spec := players[player]).form == Form.BUILTIN:  # it plays outside the sandbox, so it may name no program
            players[player] = dataclasses.replace(spec, command=(), requirements="")
    for name, text in by_name(config, replace):
        if name not in config.names_of(pairing):
            raise unknown("player of this match", name, config.names_of(pairing))
        player, (spec,) = config.names.index(name), parse_players([text], confined=isolate)
        players[player] = dataclasses.replace(spec, name=players[player].name)
        replaced.add(player)
    config = dataclasses.replace(config, players=tuple(players))
    hosting = host_config(config, folder, config.pairings[pairing])
    copies = {name: home for name, home in hosting.copies.items() if all(players[n].name != name for n in replaced)}
    for player in config.pairings[pairing]:
        spec, name = players[player], config.names[player]
        if is_foreign and player not in replaced:
            _require_own_files(spec, copies.get(spec.name))
        elif spec.name in copies and Path(spec.files[0].path).is_file() and (changes := changes_to(spec)):
            flag = f"--replace {shlex.quote(f'{name}={spec.text}')}"
            notify(f"{name} plays from the run's copy, though {changes[0]}. To play today's code, add {flag}")
    return config, dataclasses.replace(hosting, isolate=isolate, copies=copies)


def _require_own_files(spec: PlayerSpec, home: Path | None) -> None:
    """A stranger wrote the store and the copy, so a path or a link in them may lead to this machine's files."""
    located = moved_to(spec, home) if home else spec
    paths = [Path(file.path) for file in located.files]
    if spec.is_folder or spec.requirements:
        paths += [Path(located.directory), Path(located.directory, spec.requirements)]
    for path in paths:
        if not (home and path.is_relative_to(home) and os.path.realpath(path) == str(path)):
            raise InputError(f"{spec.name} leads outside its copy in the run, by {path}, so it is not played")


def _play(hosting: HostConfig, job: Job, debug: bool, log: NoteLog, notify: Notify) -> MatchBatch:
    def sink(record: logging.LogRecord) -> None:
        if owner := getattr(record, "printed_by", None):
            log.read(record.getMessage().removeprefix(f"{owner}: "), owner)
        elif record.name != LOG.name or record.levelno >= logging.WARNING:
            notify(record.getMessage())

    with ExecutorConfig(debug=debug).open(hosting, 1, sink, notify) as executor:
        build_environments(hosting, notify)
        check_loading(executor, hosting.players)
        return next(executor.map([job]))[0].batch


def _first_difference(stored: MatchRecord, played: MatchRecord) -> Divergence | None:
    if stored.rounds and played.rounds:  # an earlier release kept no moves of a crash or a timeout
        for was, now in zip_longest(stored.decisions(), played.decisions()):
            moves = [str(each.action) if each else "forfeit" for each in (was, now)]
            if moves[0] != moves[1]:
                at = was or now
                return Divergence(at.round, at.turn, at.seat, *moves)
    return None
