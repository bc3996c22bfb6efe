"""A run from its beginning, its resumption or its extension, to its standings."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from koikoi.strategies.players import Form, check_unchanged
from koikoi.tournament.config.options import RunOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.executors.config import ExecutorConfig
from koikoi.tournament.executors.local import Executor
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running import folders
from koikoi.tournament.running.commands import command_line, with_command
from koikoi.tournament.running.logs import LOG_FILE, RunLog
from koikoi.tournament.running.progress import ProgressListener
from koikoi.tournament.running.session import Session, check_loading
from koikoi.tournament.store import Store


class Runner:
    """Plays one run. Nothing is written until every player has loaded."""

    def __init__(self, executor_config: ExecutorConfig, listener: ProgressListener) -> None:
        self._executor_config, self._listener = executor_config, listener
        self._log = RunLog(listener.notice if executor_config.debug else None)

    def begin(self, options: RunOptions, out: Path | None) -> Standings:
        run = options.describe(self._listener.notice)
        if out:
            folders.check_free(out)
        folder = out or folders.new_folder()
        run = with_command(run, folder)
        with ExitStack() as kept:
            kept.enter_context(closing(self._log))
            if not out:
                kept.callback(_remove_if_empty, folder)
            with self._pool(run, folder, run.matches // 2) as pool:
                store = kept.enter_context(Store.create(folder, run))
                folders.keep_rules(folder, run.rules)
                folders.keep_copies(folder, run)
                self._play(store, self._session(store), pool)
            return self._conclude(store)

    def resume(self, folder: Path) -> Standings:
        with closing(self._log), Store.open(folder, write=True) as store:
            _check_players(store)
            if (session := self._session(store)).pairs_left:
                folders.keep_copies(store.folder, store.config, store.withdrawals)
                with self._pool(store.config, store.folder, session.pairs_left, store) as pool:
                    self._play(store, session, pool)
            return self._conclude(store)

    def extend(self, options: RunOptions, folder: Path) -> Standings:
        with closing(self._log), Store.open(folder, write=True) as store:
            _check_players(store)
            run = with_command(options.extend(store.config, self._listener.notice), store.folder)
            with self._pool(run, store.folder, run.matches // 2, store) as pool:
                folders.keep_copies(store.folder, run, store.withdrawals)
                store.extend(run)
                self._play(store, self._session(store), pool)
            return self._conclude(store)

    @contextmanager
    def _pool(self, run: RunConfig, folder: Path, pairs: int, store: Store | None = None) -> Iterator[Executor]:
        """A pool in which every player that is still in the run has been seen to load."""
        withdrawn = store.withdrawals if store else {}
        is_local = not (
            self._executor_config.debug or self._executor_config.scheduler
        )  # so the built-ins have been loaded here
        doubts = [
            player
            for player, spec in enumerate(run.players)
            if player not in withdrawn and not (is_local and spec.form == Form.BUILTIN)
        ]
        with closing(self._executor_config.open(run, folder, pairs, self._log.take, self._notify)) as pool:
            check_loading(pool, doubts)
            yield pool

    def _session(self, store: Store) -> Session:
        self._log.open(store.folder)
        return Session(store, self._log, self._notify)

    def _play(self, store: Store, session: Session, pool: Executor) -> None:
        if not session.pairs_left:
            self._listener.notice("There is nothing to play: name a new player, or ask for more --matches.")
            return
        self._log.write(f"{2 * session.pairs_left:,} matches to play of: {store.config.command}", echo=False)
        try:
            with ExitStack() as shown:
                shown.callback(self._listener.stop)
                self._listener.start(store.folder, store.config)
                session.play(pool, self._listener.update)
        except KeyboardInterrupt:
            self._notify(f"The finished matches are kept. To go on: {command_line('resume', store.folder)}")
            raise

    def _conclude(self, store: Store) -> Standings:
        standings = Standings(store)
        try:
            from koikoi.tournament.reports.pages import write_report

            write_report(store, store.folder / folders.REPORT_FILE, standings)
        except Exception as error:  # the results are safe, and worth showing
            self._log.write(traceback.format_exc(), logging.ERROR, echo=False)
            self._listener.notice(f"Could not write {folders.REPORT_FILE} ({error}); {LOG_FILE} has more.")
        return standings

    def _notify(self, text: str) -> None:
        self._log.write(text, echo=False)
        self._listener.notice(text)


def _check_players(store: Store) -> None:
    for player, spec in enumerate(store.config.players):
        if player not in store.withdrawals:  # one that plays no more may be mended
            check_unchanged(spec)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
        folder.parent.rmdir()
