"""A run's progress on standard error: a bar on a terminal, plain lines elsewhere."""

import argparse
import os
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import TextIO, cast

from koikoi.cli.output import UnfailingStderr, notice
from koikoi.engine.text import printable
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings import Sprt, SprtState, pairs_left
from koikoi.tournament.running.progress import ProgressListener, RunProgress

_FIRST_LINE_SECONDS, _MOST_LINE_SECONDS = 2.0, 60.0
_REDRAW_SECONDS = 0.1


def listener_for(arguments: argparse.Namespace) -> ProgressListener:
    """A bar would draw over a debugger's prompt."""
    has_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return _Bar() if has_terminal and not arguments.debug else _Lines()


class _Lines(ProgressListener):
    def __init__(self) -> None:
        self._sprt: Sprt | None = None
        self._unannounced: tuple[Path, RunConfig] | None = None
        self._began, self._due, self._matches_before = time.monotonic(), _FIRST_LINE_SECONDS, 0

    def notice(self, text: str) -> None:
        notice(text)

    def start(self, folder: Path, config: RunConfig) -> None:
        self._sprt, self._began, self._unannounced = config.sprt, time.monotonic(), (folder, config)

    def update(self, progress: RunProgress) -> None:
        if self._unannounced:  # only now is it known what is left to play
            self.notice(_announcement(*self._unannounced, progress))
            self._unannounced, self._matches_before = None, progress.matches
        seconds = time.monotonic() - self._began
        if seconds >= self._due or progress.matches == progress.total:
            rate = max(progress.matches - self._matches_before, 0) / max(seconds, 1e-3)
            self._due = seconds + self._show(progress, self._words(progress, rate), seconds)

    def _show(self, progress: RunProgress, words: str, seconds: float) -> float:
        """Returns the seconds until the next showing: ever more, so that a night's run fills no log."""
        notice(words)
        return min(max(seconds / 4, _FIRST_LINE_SECONDS), _MOST_LINE_SECONDS)

    def _words(self, progress: RunProgress, rate: float) -> str:
        speed = f"{rate:,.0f}/s" if rate >= 10 else f"{rate:.2f}/s"
        count = f"{progress.matches - self._matches_before:,}/{progress.total - self._matches_before:,}"
        left = progress.total - progress.matches
        if self._sprt and progress.duel:
            left = _matches_left(self._sprt, progress.duel, progress)
            test = f"LLR {progress.duel.llr:+.2f} ({self._sprt.lower:.2f}, {self._sprt.upper:+.2f})"
            count = f"{test}, {progress.matches:,}"
            count += f"/~{float(f'{progress.matches + left:.2g}'):,.0f}" if left else ""
        words = f"{count} matches, {speed}"
        return f"{words}, {timedelta(seconds=round(left / rate))} left" if left and rate else words


def _announcement(folder: Path, config: RunConfig, progress: RunProgress) -> str:
    left = f"{'at most ' if config.sprt else ''}{progress.total - progress.matches:,}"
    size = f"{len(config.players) - len(config.retired)} players, {left}{' more' if progress.matches else ''} matches"
    return f"{folder}: {size}, {'secret deals' if config.known_seed is None else f'seed {config.seed}'}"


def _matches_left(sprt: Sprt, state: SprtState, progress: RunProgress) -> int:
    """The forecast, up to the cap."""
    return max(min(2 * (state.pairs + pairs_left(sprt, state)), progress.total) - progress.matches, 0)


class _Bar(_Lines):
    """In a duel, the bar runs from the test's lower bound to its upper one."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        console = Console(file=cast(TextIO, UnfailingStderr()))
        console.width -= len(" ^C")  # the terminal's echo would wrap a full line, and leave a second bar
        super().__init__()
        self._bar = progress.Progress(
            progress.BarColumn(bar_width=None),
            progress.TextColumn("{task.description}", markup=False),
            console=console,
            auto_refresh=False,
            expand=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task, self._due = self._bar.add_task(""), 0.0

    def notice(self, text: str) -> None:
        self._bar.console.print(printable(text), markup=False, highlight=False, emoji=False, soft_wrap=True)

    def start(self, folder: Path, config: RunConfig) -> None:
        super().start(folder, config)
        self._bar.start()

    def stop(self) -> None:
        self._bar.stop()

    def _show(self, progress: RunProgress, words: str, seconds: float) -> float:
        share = (progress.matches - self._matches_before) / max(progress.total - self._matches_before, 1)
        if self._sprt and progress.duel:
            share = (progress.duel.llr - self._sprt.lower) / (self._sprt.upper - self._sprt.lower)
        self._bar.update(self._task, completed=min(max(share, 0), 1), total=1, description=words, refresh=True)
        return _REDRAW_SECONDS
