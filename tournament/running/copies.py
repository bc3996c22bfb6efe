"""A run's copies of its bots. Each is made once, before the bot's first match, and the bot plays from nothing else.

A folder is copied whole. A lone bot is first tried where it lies, to see which files it uses.
"""

import dataclasses
import math
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.seeds import derive_key
from koikoi.strategies.loading.copies import changes_to, check_unedited, make_copy, with_output_as_it_is
from koikoi.strategies.loading.journal import as_tried, read_journal
from koikoi.strategies.players.files import files_at, with_files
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
from koikoi.tournament.running.folders import homes_in, remove_if_empty
from koikoi.tournament.running.jobs import host_config
from koikoi.tournament.tuning.plan import Choice

DECLARE = "Declare it in extra_files, then start a new run or enter the bot with --replace"

_TRIAL_ROUNDS = 12  # at least, unless the run's pairings are shorter
_COMPARISONS = 4  # lest a bot that fails at random be taken for one that misses a file


@contextmanager
def copying(
    run: RunConfig, folder: Path, active: Sequence[int], stored: int, executors: ExecutorConfig
) -> Iterator[RunConfig]:
    """The run with all its players' files, copied. If the block fails, the copies of new players are taken back.

    The first `stored` players are in the store already.
    """
    new = [player for player in active if player >= stored]
    lone = [player for player in new if is_tried(run, run.players[player], executors)]
    tried = _tried(run, active, lone, executors) if lone else {}
    players, homes = [tried.get(player, spec) for player, spec in enumerate(run.players)], homes_in(folder, run)
    with ExitStack() as undo:
        for player in (each for each in active if players[each].files):
            if player in new:
                _claim(homes[player], undo, is_locked=stored > 0)
            make_copy(players[player], homes[player])
            if player in lone and players[player].form == Form.COMMAND:
                players[player] = with_output_as_it_is(_completed(run, players[player], homes[player]))
        yield dataclasses.replace(run, players=tuple(players))
        undo.pop_all()


def review(players: Iterable[PlayerSpec], notify: Callable[[str], object]) -> None:
    """Refuse stored players that have been edited, and tell of other changes to their files."""
    for spec in players:
        if changes := changes_to(spec):
            check_unedited(spec)
            notify(f"{spec.name} plays from the run's copy, though {changes[0]}.")


def is_tried(run: RunConfig, spec: PlayerSpec, executors: ExecutorConfig) -> bool:
    """Whether it is a lone bot. A stranger gets only what was typed. A class that is debugged may not pickle."""
    return not (run.isolate or spec.is_folder or spec.form == Form.BUILTIN or (spec.handle and executors.debug))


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


def _trial(run: RunConfig, spec: PlayerSpec) -> MatchRange:
    """A few matches against `random`, which leads to the most kinds of position, on deals that no run has."""
    pairs, (opponent,) = min(run.pairs, math.ceil(_TRIAL_ROUNDS / 2 / run.rules.months)), parse_players(["random"])
    players = spec, dataclasses.replace(opponent, name=f"{spec.name}'s opponent")
    return MatchRange(players, (1, 2), derive_key(0, "trial"), 0, pairs)


def _tried(
    run: RunConfig, active: Sequence[int], lone: Sequence[int], executors: ExecutorConfig
) -> dict[int, PlayerSpec]:
    """The `lone` players with the files that they are seen to use."""
    trials = [[_trial(run, spec) for spec in _variants(run, player)] for player in lone]
    hosting = host_config(run, None, lone if executors.scheduler is not None else active)
    with tempfile.TemporaryDirectory(prefix="koikoi-") as journals:
        players = *hosting.players, trials[0][0].players[1]
        hosting = dataclasses.replace(hosting, players=players, journals=Path(journals))
        preload(hosting, executors.workers or cpu_count())  # for the run too, and on all its cores
        with ExecutorConfig(workers=executors.workers).open(hosting, len(trials)) as executor:
            failures = list(filter(None, executor.map(partial(_try, each) for each in trials)))
        if failures and executors.scheduler is None:  # a cluster may have libraries that this machine lacks
            raise InputError("\n".join(failure.detail for failure in failures))
        return {each: as_tried(run.players[each], read_journal(hosting.journal_of(run.players[each]))) for each in lone}


def _variants(run: RunConfig, player: int) -> list[PlayerSpec]:
    """The player, and the other shapes in which the run may load it."""
    variants = [spec := run.players[player]]
    if spec.handle and spec.import_root:  # a resume has no such class object, and imports its module
        variants.append(dataclasses.replace(spec, handle="another process's", text=f"{spec.text}, imported"))
    if (plan := run.tuning) and player < 2:
        choices = [{each.name: value} for each in plan.parameters if isinstance(each, Choice) for value in each.options]
        variants += [plan.apply(plan.starts | choice, spec) for choice in choices]
    return variants


def _try(trials: Sequence[MatchRange], host: Host) -> Failure | None:
    """Play each variant's trial. Returns the failure to load the first."""
    failures = []
    for trial in trials:
        failures.append(host.check(trial.players[0]))
        if not failures[-1]:
            host.play(trial)
    return failures[0]


def _completed(run: RunConfig, spec: PlayerSpec, home: Path) -> PlayerSpec:
    """What a command reads cannot be seen. If its copy plays otherwise, it is given all of its script's folder."""
    hosting = dataclasses.replace(host_config(run, None, ()), players=(spec,), copies={spec.name: home})
    if not needs_more(spec, _trial(run, spec), hosting):
        return spec
    known = {Path(file.path): file.checked for file in spec.files}
    with suppress(InputError):  # too large
        files = [*known, *(file for file in files_at(next(iter(known)).parent) if not file.is_relative_to(home.parent))]
        spec = with_files(spec, files, [spec.root], {file for file in files if not known.get(file)})
        make_copy(spec, home)
    if needs_more(spec, _trial(run, spec), hosting):
        raise InputError(f"{spec.name} needs a file that its command does not name. {DECLARE}")
    return spec


def needs_more(spec: PlayerSpec, matches: MatchRange, hosting: HostConfig) -> bool:
    """Whether a player plays some matches where it lies, and from its copy always fails or plays otherwise."""
    copies, task = {name: home for name, home in hosting.copies.items() if name != spec.name}, partial(_play, matches)
    with ExecutorConfig(workers=1).open(dataclasses.replace(hosting, copies=copies)) as original:
        if (expected := next(original.map([task]))) is None:
            return False
        with ExecutorConfig(workers=1).open(dataclasses.replace(hosting, journals=None)) as copy:
            for _ in range(_COMPARISONS):
                if (mine := next(copy.map([task]))) == expected or (theirs := next(original.map([task]))) is None:
                    return False
                if mine is not None and theirs != expected:  # its moves vary by themselves
                    return False
    return True


def _play(matches: MatchRange, host: Host) -> bytes | None:
    """The moves, unless there is a forfeit."""
    moves = b""
    for pair in range(matches.first_pair, matches.first_pair + matches.pairs):
        if (played := host.play(dataclasses.replace(matches, first_pair=pair, pairs=1))).forfeits:
            return None
        moves += played.results["moves"].tobytes()
    return moves
