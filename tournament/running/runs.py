"""A run from its beginning, its resumption or its extension, to its standings."""

import dataclasses
import logging
import traceback
from collections.abc import Container, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.text import command_line
from koikoi.strategies.loading.copies import choose_source
from koikoi.strategies.loading.environments import build_environments
from koikoi.strategies.players.spec import Form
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
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running import folders
from koikoi.tournament.running.commands import with_command
from koikoi.tournament.running.copies import PlayerCopies
from koikoi.tournament.running.folders import path_of
from koikoi.tournament.running.jobs import check_loading, host_config
from koikoi.tournament.running.logs import LOG_FILE, RunLog
from koikoi.tournament.running.progress import Progress, ProgressListener
from koikoi.tournament.running.session import Session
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

    def __init__(self, options: Options, listener: ProgressListener | None = None) -> None:
        self._options, self._listener = options, listener or ProgressListener()
        self._executor_config = ExecutorConfig(**values_of(options, ExecutorOptions))
        self._log = RunLog(self._listener.notice if options.debug else None)

    def play(self) -> Standings:
        if isinstance(options := self._options, ResumeOptions):
            return self._resume(options.run)
        if isinstance(options, TuneOptions):
            return self._begin(new_tuning(options), options.out)
        if options.extend is None:
            return self._begin(new_run(options, self._listener.notice), options.out)
        if options.out is not None and path_of(options.out).resolve() != path_of(options.extend).resolve():
            raise InputError("an extension stays in the run's own folder: leave out --out")
        return self._extend(options, options.extend)

    def _extend(self, options: TournamentOptions | DuelOptions, folder: Folder) -> Standings:
        with closing(self._log), Store.open(path_of(folder), write=True) as store:
            run = extended_run(store.config, options, self._listener.notice, store.withdrawals)
            run = with_command(run, store.folder)
            with self._prepared(run, store.folder, run.retired | store.withdrawals.keys()) as prepared:
                self._play(store, *prepared)
            return self._conclude(store)

    def _begin(self, run: RunConfig, out: Folder | None) -> Standings:
        folder = folders.new_folder() if out is None else path_of(out)
        folders.check_free(folder)
        run = with_command(run, folder)
        with ExitStack() as kept:
            kept.enter_context(closing(self._log))
            if out is None:
                kept.callback(_remove_if_empty, folder)
            with self._prepared(run, folder) as (executor, copies):
                store = kept.enter_context(Store.create(folder, run))
                folders.keep_rules(folder, run.rules)
                self._play(store, executor, copies)
            return self._conclude(store)

    def _resume(self, folder: Folder) -> Standings:
        with closing(self._log), Store.open(path_of(folder), write=True) as store:
            if store.missing():
                with self._prepared(store.config, store.folder, store.withdrawals) as prepared:
                    self._play(store, *prepared)
            else:
                _refuse_edited_bots(store)
                self._session(store, store.config)  # it stores a withdrawal that a kill came before
            return self._conclude(store)

    @contextmanager
    def _prepared(
        self, run: RunConfig, folder: Path, withdrawn: Container[int] = ()
    ) -> Iterator[tuple[Executor, PlayerCopies]]:
        """An executor on which every player that is still in the run has been seen to load."""
        config = self._executor_config
        with closing(PlayerCopies(run, folder, withdrawn, self._listener.notice)) as copies:
            active = [player for player in range(len(run.players)) if player not in withdrawn]
            if config.scheduler and not run.isolate:
                _load_here(host_config(copies.to_play, folder, active))
            hosting = host_config(copies.to_play, folder, active)
            if not config.scheduler:
                build_environments(hosting.players, self._listener.notice)
            with config.open(hosting, run.matches // 2, self._log.take, self._notify) as executor:
                check_loading(executor, hosting.players)
                if run.tuning and 0 in active:
                    check_extremes(executor, run.tuning, hosting.players[0])
                yield executor, copies

    def _session(self, store: Store, run: RunConfig) -> Session:
        self._log.open(store.folder)
        return Session(store, run, self._log, self._notify)

    def _play(self, store: Store, executor: Executor, copies: PlayerCopies) -> None:
        copies.save(store)
        if not (session := self._session(store, copies.to_play)).pairs_left:
            self._listener.notice("There is nothing to play: name a new player, or ask for more --matches.")
            return
        self._log.write(
            f"{2 * session.pairs_left:,} matches to play of: {store.config.command or 'a season'}", echo=False
        )

        def update(progress: Progress, before: int = 0) -> None:
            copies.save(store)
            matches, total = before + progress.matches, before + progress.total
            self._listener.update(dataclasses.replace(progress, matches=matches, total=total))

        try:
            with ExitStack() as shown:
                shown.callback(self._listener.stop)
                self._listener.start(store.folder, store.config)
                if plan := store.config.tuning:
                    values = Trials(store, copies.to_play, plan, self._log).play(executor, update)
                    copies.change(0, partial(plan.apply, values))
                    copies.save(store)
                    session = self._session(store, copies.to_play)
                session.play(executor, partial(update, before=plan.matches if plan else 0))
            copies.tidy()
        except KeyboardInterrupt:
            self._notify(f"The finished matches are kept. To go on: {command_line('resume', store.folder)}")
            raise

    def _conclude(self, store: Store) -> Standings:
        standings = Standings(store)
        try:
            from koikoi.tournament.reports.pages import write_report

            write_report(store, store.folder / folders.REPORT_FILE, standings)
            self._listener.report = store.folder / folders.REPORT_FILE
        except Exception as error:  # the results are safe, and worth showing
            self._log.write(traceback.format_exc(), logging.ERROR, echo=False)
            self._listener.notice(f"Could not write {folders.REPORT_FILE} ({error}); {LOG_FILE} has more.")
        return standings

    def _notify(self, text: str) -> None:
        self._log.write(text, echo=False)
        self._listener.notice(text)


def _load_here(hosting: HostConfig) -> None:
    """Learn which files to send to a cluster. A bot may fail here, if only the cluster has its libraries."""
    if bots := tuple(spec for spec in hosting.players if spec.journal and spec.form != Form.BUILTIN):
        with (
            ExecutorConfig(workers=1).open(dataclasses.replace(hosting, players=bots)) as executor,
            suppress(InputError),
        ):
            check_loading(executor, bots)


def _refuse_edited_bots(store: Store) -> None:
    """Even with nothing to play, lest a finished run's results be taken for those of the bot as it now is."""
    for player, (spec, home) in enumerate(
        zip(store.config.players, folders.homes_in(store.folder, store.config), strict=True)
    ):
        if spec.form != Form.BUILTIN and player not in store.withdrawals:
            choose_source(spec, home, lambda _: None)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
        folder.parent.rmdir()
