"""A run from its beginning, its resumption or its extension, to its standings."""

import dataclasses
import logging
import tempfile
import traceback
from collections.abc import Container, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.text import command_line
from koikoi.tournament.config.declaring import takes, values_of
from koikoi.tournament.config.describing import extended_run, new_run
from koikoi.tournament.config.options import (
    DuelOptions,
    ExecutorOptions,
    Folder,
    ResumeOptions,
    TournamentOptions,
    TuneOptions,
)
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors import Executor, ExecutorConfig
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running import folders
from koikoi.tournament.running.copies import copying, review
from koikoi.tournament.running.folders import path_of, with_command
from koikoi.tournament.running.guard import GuardedExecutor
from koikoi.tournament.running.jobs import build_environments, host_config
from koikoi.tournament.running.logs import LOG_FILE, Printed, RunLog
from koikoi.tournament.running.progress import ProgressListener
from koikoi.tournament.running.session import RunSession
from koikoi.tournament.running.trial import is_tried
from koikoi.tournament.running.tuning import Trials, check_extremes, new_tuning
from koikoi.tournament.store import Store

Options = TournamentOptions | DuelOptions | TuneOptions | ResumeOptions


@takes(TournamentOptions)
def run_tournament(options: TournamentOptions) -> Standings:
    """Play every one of `players`, which are texts or `Strategy` classes, against every other, and store the run."""
    return Runner(options).play()


@takes(DuelOptions)
def run_duel(options: DuelOptions) -> Standings:
    """Play until it is settled whether `first` (A) is stronger than `second`. See the result's `verdict`."""
    return Runner(options).play()


@takes(TuneOptions)
def tune(options: TuneOptions) -> Standings:
    """Fit `params`, such as `{"greed": (0, 2), "style": ["calm", "bold"]}`. See the result's `tuning`."""
    return Runner(options).play()


@takes(ResumeOptions)
def resume(options: ResumeOptions) -> Standings:
    """Finish the interrupted run in the folder `run`."""
    return Runner(options).play()


class Runner:
    """Plays one run. Nothing is written until every player has loaded."""

    def __init__(
        self, options: Options, listener: ProgressListener | None = None, printed: Printed | None = None
    ) -> None:
        self._options, self._listener = options, listener or ProgressListener()
        self._executor_config = ExecutorConfig(**values_of(options, ExecutorOptions))
        self._log = RunLog(self._listener.notice if options.debug else None, printed)

    def play(self) -> Standings:
        if isinstance(options := self._options, ResumeOptions):
            return self._resume(options.run)
        if isinstance(options, TuneOptions):
            return self.begin(new_tuning(options), options.out)
        if options.extend is None:
            return self.begin(new_run(options, self._listener.notice), options.out)
        if options.out is not None and path_of(options.out).resolve() != path_of(options.extend).resolve():
            raise InputError("an extension stays in the run's own folder: leave out --out")
        with Store.open(path_of(options.extend), write=True) as store:
            run = extended_run(store.config, options, self._listener.notice, store.withdrawals)
            review(store, run, self._listener.notice)
            return self.extend(store, with_command(run, store.folder))

    def extend(self, store: Store, run: RunConfig) -> Standings:
        """Make a stored run into `run`, and play what it then lacks."""
        with closing(self._log):
            gone = run.retired | store.withdrawals.keys()
            with self._prepared(run, store.folder, len(store.config.players), gone) as (executor, run):
                if run != store.config:
                    store.extend(run)
                self._play(store, executor)
            return self._conclude(store)

    def begin(self, run: RunConfig, out: Folder | None, *, repeatable: bool = True) -> Standings:
        """Store a new run, with the command that repeats it if there is one, and play it."""
        folder = folders.new_folder() if out is None else path_of(out)
        folders.check_free(folder)
        run = with_command(run, folder) if repeatable else run
        with ExitStack() as kept:
            kept.enter_context(closing(self._log))
            if out is None:
                kept.callback(folders.remove_if_empty, folder, folder.parent)
            with self._prepared(run, folder) as (executor, run):
                store = kept.enter_context(Store.create(folder, run))
                folders.keep_rules(folder, run.rules)
                self._play(store, executor)
            return self._conclude(store)

    def _resume(self, folder: Folder) -> Standings:
        with closing(self._log), Store.open(path_of(folder), write=True) as store:
            # Even with nothing to play, lest a finished run's results be taken for those of a bot as it now is.
            review(store, store.config, self._listener.notice)
            if store.missing():
                return self.extend(store, store.config)
            self._session(store)  # it stores a withdrawal that a kill came before
            return self._conclude(store)

    @contextmanager
    def _prepared(
        self, run: RunConfig, folder: Path, stored: int = 0, gone: Container[int] = ()
    ) -> Iterator[tuple[Executor, RunConfig]]:
        """An executor on which all but those `gone` have loaded from their copies, and the run with their files."""
        config, active = self._executor_config, [player for player in range(len(run.players)) if player not in gone]
        with ExitStack() as kept:
            journals = Path(kept.enter_context(tempfile.TemporaryDirectory(prefix="koikoi-")))
            with copying(run, folder, active, stored, config) as run:
                hosting = dataclasses.replace(host_config(run, folder, active), journals=journals)
                if not config.scheduler:
                    build_environments(hosting, self._listener.notice)
                opened = kept.enter_context(config.open(hosting, run.matches // 2, self._log.take, self._notify))
                lone = [spec.name for spec in hosting.players if is_tried(run, spec, config)]
                (executor := GuardedExecutor(opened, hosting, lone)).check_loading()
                if run.tuning and not run.tuning.result and 0 in active:
                    check_extremes(executor, run.tuning, hosting.players[0], self._listener.notice)
            yield executor, run

    def _session(self, store: Store) -> RunSession:
        self._log.open(store.folder)
        return RunSession(store, self._log, self._notify)

    def _play(self, store: Store, executor: Executor) -> None:
        if not (session := self._session(store)).pairs_left:
            self._listener.notice("There is nothing to play: name a new player, or ask for more --matches.")
            return
        self._log.write(
            f"{2 * session.pairs_left:,} matches to play of: {store.config.command or 'a season'}", echo=False
        )

        try:
            with ExitStack() as shown:
                shown.callback(self._listener.stop)
                self._listener.start(store.folder, store.config)
                if (plan := store.config.tuning) and not plan.result:
                    Trials(store, plan, self._log).play(executor, self._listener.update)
                    session = self._session(store)
                session.play(executor, self._listener.update)
        except KeyboardInterrupt:
            self._notify(f"The finished matches are kept. To go on: {command_line('resume', store.folder)}")
            raise

    def _conclude(self, store: Store) -> Standings:
        standings = Standings(store)
        try:
            from koikoi.tournament.reports.pages.report import write_report

            write_report(store, store.folder / folders.REPORT_FILE, standings)
            self._listener.report = store.folder / folders.REPORT_FILE
        except Exception as error:  # the results are safe, and worth showing
            self._log.write(traceback.format_exc(), logging.ERROR, echo=False)
            self._listener.notice(f"Could not write {folders.REPORT_FILE} ({error}); {LOG_FILE} has more.")
        return standings

    def _notify(self, text: str) -> None:
        self._log.write(text, echo=False)
        self._listener.notice(text)
