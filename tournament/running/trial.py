"""Finds a lone bot's files: it is tried where it lies, under a journal, and its copy must then make the same moves."""

import dataclasses
import math
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from os.path import isfile
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.seeds import derive_key
from koikoi.strategies.loading.copies import files_matching, make_copy, with_output_as_it_is
from koikoi.strategies.loading.journal import Entry, Journal, looked_for, read_journal
from koikoi.strategies.players.files import common_folder, digest_of, files_at, with_files, within_limits
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.executors.preloading import preload
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.failures import Failure
from koikoi.tournament.hosting.host import Host
from koikoi.tournament.hosting.matches import MatchRange
from koikoi.tournament.hosting.resources import cpu_count
from koikoi.tournament.running.jobs import host_config
from koikoi.tournament.tuning.plan import Choice

DECLARE = "Declare it in extra_files, then start a new run or enter the bot with --replace"

_TRIAL_ROUNDS = 12  # at least, unless the run's pairings are shorter
_COMPARISONS = 4  # lest a bot that fails at random be taken for one that misses a file

Moves = bytes | None
"""Those of some matches, unless there was a forfeit."""


def is_tried(run: RunConfig, spec: PlayerSpec, executors: ExecutorConfig) -> bool:
    """Whether it is a lone bot. A stranger gets only what was typed. A class that is debugged may not pickle."""
    return not (run.isolate or spec.is_folder or spec.form == Form.BUILTIN or (spec.handle and executors.debug))


def tried(
    run: RunConfig, active: Sequence[int], lone: Sequence[int], executors: ExecutorConfig
) -> Iterator[tuple[int, PlayerSpec, Moves]]:
    """Each of the `lone` players, with the files that it is seen to use, and its moves."""
    trials = [[_trial(run, spec) for spec in _variants(run, player)] for player in lone]
    hosting = host_config(run, None, lone if executors.scheduler is not None else active)
    with tempfile.TemporaryDirectory(prefix="koikoi-") as journals:
        players = *hosting.players, trials[0][0].players[1]
        hosting = dataclasses.replace(hosting, players=players, journals=Path(journals))
        preload(hosting, executors.workers or cpu_count())  # for the run too, and on all its cores
        with ExecutorConfig(workers=executors.workers).open(hosting, len(trials)) as executor:
            outcomes = list(executor.map(partial(_try, each) for each in trials))
        failures = [each for each in outcomes if isinstance(each, Failure)]
        if failures and executors.scheduler is None:  # a cluster may have libraries that this machine lacks
            raise InputError("\n".join(failure.detail for failure in failures))
        for player, outcome in zip(lone, outcomes, strict=True):
            spec = _with_files_used(run.players[player], read_journal(hosting.journal_of(run.players[player])))
            yield player, spec, None if isinstance(outcome, Failure) else outcome


def _variants(run: RunConfig, player: int) -> list[PlayerSpec]:
    """The player, and the other shapes in which the run may load it."""
    variants = [spec := run.players[player]]
    if spec.handle and spec.import_root:  # a resume has no such class object, and imports its module
        variants.append(dataclasses.replace(spec, handle="another process's", text=f"{spec.text}, imported"))
    if (plan := run.tuning) and player < 2:
        choices = [{each.name: value} for each in plan.parameters if isinstance(each, Choice) for value in each.options]
        variants += [plan.apply(plan.starts | choice, spec) for choice in choices]
    return variants


def _try(trials: Sequence[MatchRange], host: Host) -> Failure | Moves:
    """Play each variant's trial. The outcome is the first one's."""
    outcomes = [host.check(trial.players[0]) or _moves(trial, host) for trial in trials]
    return outcomes[0]


def _trial(run: RunConfig, spec: PlayerSpec) -> MatchRange:
    """A few matches against `random`, which leads to the most kinds of position, on deals that no run has."""
    pairs, (opponent,) = min(run.pairs, math.ceil(_TRIAL_ROUNDS / 2 / run.rules.months)), parse_players(["random"])
    players = spec, dataclasses.replace(opponent, name=f"{spec.name}'s opponent")
    return MatchRange(players, (1, 2), derive_key(0, "trial"), 0, pairs)


def _with_files_used(spec: PlayerSpec, journal: Journal) -> PlayerSpec:
    """A lone bot with the files that it has used or declared. Those that it only wrote or looked for go unchecked."""
    declared, read, written = ({*map(Path, journal[each])} for each in (Entry.DECLARED, Entry.READ, Entry.WRITTEN))
    named = {Path(file.path): file.digest for file in spec.files if isfile(file.path)}
    written |= {path for path, digest in named.items() if digest_of(path) != digest}  # a command's writing is not seen
    output = {path for path in written - declared if path.suffix != ".py" and isfile(path)}
    found = sorted(filter(isfile, (declared | read) - output))
    sought = _sought_in_vain(journal, {*named, *found, *output})
    is_relative = any(map(isfile, journal[Entry.RELATIVE]))
    folders = [spec.root] if spec.files else []
    folders += [Path(spec.directory)] if is_relative or spec.uses_directory else []
    if not (files := [*(path for path in named if path not in output), *found, *sought]):
        return spec
    root = common_folder([*(file.parent for file in files), *folders])
    files += sorted(path for path in output if path.is_relative_to(root))
    further = set(map(str, found))
    patterns = {each for each in journal[Entry.GLOBBED] + journal[Entry.LISTED] if _matches_only(each, further)}
    has_data = any(path.suffix != ".py" for path in (*found, *sought))
    spec = dataclasses.replace(spec, uses_directory=spec.uses_directory or is_relative or has_data)
    return with_files(dataclasses.replace(spec, patterns=tuple(sorted(patterns))), files, [root], output | {*sought})


def _sought_in_vain(journal: Journal, kept: set[Path]) -> list[Path]:
    """The matches of each pattern that would have none among the `kept` files. Python itself tests for sources."""
    matches = ({*map(Path, files_matching(pattern))} for pattern in looked_for(journal))
    return sorted({path for each in matches if kept.isdisjoint(each) for path in each if path.suffix != ".py"})


def _matches_only(pattern: str, paths: set[str]) -> bool:
    found = files_matching(pattern)
    return next(found, None) in paths and all(path in paths for path in found)


def completed(run: RunConfig, spec: PlayerSpec, home: Path, expected: Moves) -> PlayerSpec:
    """What a command or C code reads cannot be seen. If a copy plays otherwise, it is given all of the bot's folder."""
    hosting = dataclasses.replace(host_config(run, None, ()), copies={spec.name: home})
    if not expected or _play(_trial(run, spec), hosting) == expected:
        return spec
    if needs_more(spec, _trial(run, spec), hosting):
        known = {Path(file.path): file.checked for file in spec.files}
        with suppress(InputError):  # too large
            beside = (file for file in files_at(next(iter(known)).parent) if not file.is_relative_to(home.parent))
            files = within_limits(chain(known, beside))
            spec = with_files(spec, files, [spec.root], {file for file in files if not known.get(file)})
            make_copy(spec, home)
        if needs_more(spec, _trial(run, spec), hosting):
            raise InputError(f"{spec.name} needs a file that the run cannot find by trying it. {DECLARE}")
    return with_output_as_it_is(spec)


def needs_more(spec: PlayerSpec, matches: MatchRange, hosting: HostConfig) -> bool:
    """Whether a player plays some matches where it lies, and from its copy always fails or plays otherwise."""
    copies = {name: home for name, home in hosting.copies.items() if name != spec.name}
    original = partial(_play, matches, dataclasses.replace(hosting, copies=copies))
    copy = partial(_play, matches, dataclasses.replace(hosting, journals=None))
    if (expected := original()) is None:
        return False
    for _ in range(_COMPARISONS):
        if (mine := copy()) == expected or (theirs := original()) is None:
            return False
        if mine is not None and theirs != expected:  # its moves vary by themselves
            return False
    return True


def _play(matches: MatchRange, hosting: HostConfig) -> Moves:
    """In a new process each time, since a bot may draw its weights as it loads."""
    with ExecutorConfig(workers=1).open(dataclasses.replace(hosting, players=matches.players)) as executor:
        return next(executor.map([partial(_moves, matches)]))


def _moves(matches: MatchRange, host: Host) -> Moves:
    played = host.play(matches)
    return None if played.forfeits else played.results["moves"].tobytes()
