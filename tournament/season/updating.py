"""Check what has been sent, extend the run by what has changed, and publish."""

import dataclasses
import os
import shutil
import textwrap
from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from koikoi.engine.errors import InputError
from koikoi.engine.files import lock, write_text
from koikoi.engine.seeds import choose_secret, derive_key
from koikoi.engine.text import printable, printable_lines
from koikoi.strategies.loading.copies import is_same
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.checking import check_player
from koikoi.tournament.config.declaring import takes, values_of
from koikoi.tournament.config.describing import extended_run, new_run
from koikoi.tournament.config.options import Limits, RunOptions, SeasonOptions, TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.hosting.sandbox import require_sandbox
from koikoi.tournament.hosting.sandbox_view import require_hidden
from koikoi.tournament.reports.pages.report import write_report
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running import folders
from koikoi.tournament.running.jobs import LoadError
from koikoi.tournament.running.progress import ProgressListener
from koikoi.tournament.running.runs import Runner
from koikoi.tournament.season.entries import entries_in, name_of, unpack
from koikoi.tournament.season.feedback import keep_printed, kept_file, write_results
from koikoi.tournament.store import PublicStore, Store
from koikoi.tournament.store.database import STORE_FILE

PAGE, FEEDBACK = Path("public", "index.html"), Path("feedback")

_KEPT = ".season"


class Refusal(NamedTuple):
    """An entry that is left out, and what its author is told."""

    name: str
    message: str

    def __str__(self) -> str:
        return f"{self.name} is refused:\n{textwrap.indent(self.message, '    ')}"


class SeasonStandings(Standings):
    """A season's standings, with the entries that were `refused` this time."""

    refused: Sequence[Refusal] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"refused": [each._asdict() for each in self.refused]}

    def __str__(self) -> str:
        return "\n\n".join([super().__str__(), *map(str, self.refused)])

    __repr__ = __str__


@takes(SeasonOptions)
def run_season(options: SeasonOptions) -> SeasonStandings:
    """Bring the competition in `out` up to date with a `folder` of entries. `players` are the organiser's own."""
    return Season(options, ProgressListener()).update()


class Season:
    """One update. Each step is derived anew from the entries and the store, so a kill costs only unfinished work."""

    def __init__(self, options: SeasonOptions, listener: ProgressListener) -> None:
        if options.out is None:
            raise InputError("a season needs a folder of its own, the same every time: name it with --out")
        self._options, self._listener, self._out = options, listener, folders.path_of(options.out)
        self._kept = self._out.resolve() / _KEPT
        self._contest = TournamentOptions(
            **values_of(options, RunOptions),
            matches=options.matches,
            gauntlet=options.gauntlet,
            isolate=not options.trusted,
        )
        self._good: dict[str, PlayerSpec] = {}  # the versions that are in play already
        self._fit: dict[str, PlayerSpec] = {}  # the entries that have passed their check
        self._refused: dict[str, Refusal] = {}

    def update(self) -> SeasonStandings:
        sent = entries_in(folders.path_of(self._options.folder), self._out)
        with ExitStack() as held:
            store = held.enter_context(Store.open(self._out, write=True)) if self._has_run else None
            run = self._settings(store)
            own = parse_players(self._options.players, confined=run.isolate)
            unpacked = held.enter_context(self._workspace())
            stored = _latest(store.config) if store else {}
            self._good = {spec.name: spec for each, spec in stored.items() if store and each not in store.withdrawals}
            names = {spec.name.casefold(): spec.name for spec in stored.values()}
            for number, (key, paths) in enumerate(sent.items()):
                name, place = names.get(key) or name_of(paths[0]), unpacked / str(number)
                try:
                    if key in (spec.name.casefold() for spec in own):
                        raise InputError("one of the organiser's players has this name: choose another")
                    self._fit[name] = self._checked(name, paths, place, run)
                except InputError as error:
                    self._refuse(name, str(error).replace(f"{place / 'bot'}{os.sep}", ""))
            self._play(store, own, set(sent))
            return self._publish(own)

    @property
    def _has_run(self) -> bool:
        return (self._out / STORE_FILE).exists()

    def _settings(self, store: Store | None) -> RunConfig:
        """A run with the season's rules and limits. Whatever is the organiser's fault is raised here."""
        if store and not store.config.secret:
            raise InputError(f"{self._out} holds a run whose deals come again, so no entrant may see them: start anew")
        if store and not (store.config.isolate or self._options.trusted):
            raise InputError("this season's bots have been trusted, and know its deals: add --trusted, or start anew")
        if store:
            run = extended_run(store.config, self._contest, lambda _: None)
        else:
            run = new_run(dataclasses.replace(self._contest, players=["random", "random"]))
        if run.isolate:
            if self._options.debug:
                raise InputError("--debug runs bots in this process with no limits, so it is only for --trusted ones")
            require_sandbox()
            require_hidden(self._out)
        return run

    @contextmanager
    def _workspace(self) -> Iterator[Path]:
        """Hold the season's folder, clear what a killed update left, and give a place to unpack entries in."""
        if not self._kept.exists():
            folders.check_absent(self._out, PAGE, FEEDBACK)
            if not self._has_run:
                folders.check_free(self._out)
        write_text(self._kept / "README.txt", "The checks and the output of each version, kept for `koikoi season`.\n")
        with lock(self._kept / "lock", f"the season in {self._out}", timeout=2):
            shutil.rmtree(unpacked := self._kept / "unpacked", ignore_errors=True)
            if not self._has_run:
                shutil.rmtree(self._out / folders.COPIES, ignore_errors=True)
            try:
                yield unpacked
            finally:
                shutil.rmtree(unpacked, ignore_errors=True)

    def _checked(self, name: str, paths: list[Path], place: Path, run: RunConfig) -> PlayerSpec:
        """An entry that is fit to play. A version that has passed is not checked again."""
        spec = dataclasses.replace(unpack(paths, place), name=name, name_is_typed=False)
        if not (passed := kept_file(self._kept, spec, "check")).exists():
            self._listener.notice(f"Checking {name}.")
            seed = derive_key(0, "check")  # its messages show cards, so not the run's
            options = TournamentOptions(rules=run.rules, seed=seed, isolate=run.isolate, **values_of(run, Limits))
            findings = check_player(spec, options, debug=self._options.debug, notify=lambda _: None)
            if not findings.passed:
                raise InputError("\n\n".join(map(str, findings.problems)))
            write_text(passed, f"{findings}\n")
        write_text(self._out / FEEDBACK / name / "check.txt", passed.read_text(encoding="utf-8"))
        return spec

    def _refuse(self, name: str, message: str) -> None:
        message = printable_lines(message) + "\nIts last good version plays on." * (name in self._good)
        self._refused[name] = Refusal(printable(name), message)
        write_text(self._out / FEEDBACK / name / "check.txt", f"{self._refused[name]}\n")

    def _play(self, store: Store | None, own: Sequence[PlayerSpec], present: set[str]) -> None:
        """An entry that passed its check and now fails to load is left out too, until it passes again."""
        while True:
            fit, runner = [*own, *self._fit.values()], Runner(self._contest, self._listener, self._printed)
            try:
                return self._extend(runner, store, fit, present) if store else self._begin(runner, fit)
            except LoadError as error:
                entrants = present - {spec.name.casefold() for spec in own}
                if not entrants.issuperset(map(str.casefold, error.causes)):
                    raise
                for name, cause in error.causes.items():
                    good = self._good.pop(name, None)
                    if spec := self._fit.pop(name, None):
                        kept_file(self._kept, spec, "check").unlink()
                    if spec and good and not is_same(spec, good):
                        self._good[name] = good
                    else:
                        present.remove(name.casefold())
                    self._refuse(name, cause)

    def _begin(self, runner: Runner, fit: Sequence[PlayerSpec]) -> None:
        if len(fit) < 2:
            cause = f"a season needs 2 players that are fit, and has {len(fit)}: name one of your own, such as greedy"
            raise InputError("\n\n".join([cause, *map(str, self._refused.values())]))
        run = new_run(dataclasses.replace(self._contest, players=fit), self._listener.notice)
        if self._options.trusted:  # feedback shows deals, so none may come again
            run = dataclasses.replace(run, secret=choose_secret(self._options.seed), trusted=True)
        runner.begin(run, self._out, repeatable=False)

    def _extend(self, runner: Runner, store: Store, fit: Sequence[PlayerSpec], present: Container[str]) -> None:
        """A folder that is neither `present` nor one of the organiser's was an entry, and retires."""
        run, latest = store.config, _latest(store.config)
        active = {spec.name: spec for player, spec in latest.items() if player not in run.retired}
        known = {spec.name for spec in latest.values()}
        changed = [spec for spec in fit if spec.name not in active or not is_same(spec, active[spec.name])]
        absent = [name for name, spec in active.items() if spec.is_folder and name.casefold() not in present]
        changes = dataclasses.replace(
            self._contest,
            players=[spec for spec in changed if spec.name not in known],
            replace={spec.name: spec for spec in changed if spec.name in known},
            retire=[name for name in absent if name not in (spec.name for spec in fit)],
        )
        for spec in changed:
            self._listener.notice(f"{spec.name} {'has a new version' if spec.name in known else 'joins'}.")
        for name in changes.retire:
            self._listener.notice(f"{name} retires.")
        run = dataclasses.replace(extended_run(run, changes, self._listener.notice, store.withdrawals), command="")
        if run != store.config or store.missing():
            runner.extend(store, run)
        else:
            self._listener.notice("No player has changed, so there is nothing to play.")

    def _printed(self, name: str, text: str) -> None:
        if spec := self._fit.get(name) or self._good.get(name):
            keep_printed(kept_file(self._kept, spec, "printed"), text)

    def _publish(self, own: Sequence[PlayerSpec]) -> SeasonStandings:
        entrants = {path.name for path in (self._out / FEEDBACK).iterdir()}  # each has been sent its check
        with Store.open(self._out) as store, PublicStore.open(self._out) as public:
            write_report(public, self._out / PAGE, shown := Standings(public))
            for player, spec in _latest(store.config).items():
                if spec.name in entrants and spec.name not in (each.name for each in own):
                    write_results(store, public, shown, player, self._kept, self._out / FEEDBACK / spec.name)
            standings = SeasonStandings(store)
        standings.refused = list(self._refused.values())
        return standings


def _latest(run: RunConfig) -> dict[int, PlayerSpec]:
    """The players that no new version has replaced."""
    return {player: spec for player, spec in enumerate(run.players) if player not in run.successors}
