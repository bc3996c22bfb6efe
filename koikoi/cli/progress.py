"""Progress on standard error: a bar on a terminal, plain lines elsewhere."""

import os
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import TextIO, cast

from koikoi.cli.output import UnfailingStderr, notice
from koikoi.engine.text import printable
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings import Sprt, pairs_left
from koikoi.tournament.running.progress import ProgressListener, RunProgress

_LEAST_LINE_SECONDS, _MOST_LINE_SECONDS = 2.0, 60.0
_REDRAW_SECONDS = 0.1


class ProgressBar:
    """Shows a count with its rate and the time left. It has no thread, since workers are forked while it shows."""

    def __init__(self, *, plain: bool = False) -> None:
        self._bar = None
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not plain:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            console = Console(file=cast(TextIO, UnfailingStderr()))
            console.width -= len(" ^C")  # the terminal's echo would wrap a full line, and leave a second bar
            self._bar = Progress(
                BarColumn(bar_width=None),
                TextColumn("{task.description}", markup=False),
                console=console,
                auto_refresh=False,
                expand=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._task = self._bar.add_task("", total=1)
        self._first_count: int | None = None
        self.reset()

    def reset(self) -> None:
        """Measure the rate from now."""
        self._began = time.monotonic()
        self._due = self._began + (0 if self._bar else _LEAST_LINE_SECONDS)

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def show(self, count: str, done: int, left: int, share: float | None = None) -> None:
        """`done` is the work since `reset`. `share` is how full the bar is, if not as `done` and `left` make it."""
        seconds = time.monotonic() - self._began
        rate = max(done, 0) / max(seconds, 1e-3)
        words = f"{count}, {rate:,.0f}/s" if rate >= 10 else f"{count}, {rate:.2f}/s" if rate else count
        words += f", {timedelta(seconds=round(left / rate))} left" if left and rate else ""
        if self._bar:
            share = done / max(done + left, 1) if share is None else share
            self._bar.update(self._task, completed=min(max(share, 0), 1), description=printable(words), refresh=True)
            self._bar.start()
        else:
            notice(words)
        # Lines come ever more rarely, so that a night's run fills no log.
        pause = _REDRAW_SECONDS if self._bar else min(max(seconds / 4, _LEAST_LINE_SECONDS), _MOST_LINE_SECONDS)
        self._due = self._began + seconds + pause

    def count(self, words: str, done: int, total: int, *, always: bool = False) -> None:
        """`show` after each step, when it is due. The rate leaves out the first step, which may have compiled."""
        if self._first_count is None:
            self._first_count = done
            self.reset()
        if always or done == total or self.is_due:
            self.show(words, done - self._first_count, total - done, done / total)

    def notice(self, text: str) -> None:
        if self._bar:
            self._bar.console.print(printable(text), markup=False, highlight=False, emoji=False, soft_wrap=True)
        else:
            notice(text)

    def close(self) -> None:
        if self._bar and self._bar.live.is_started:
            self._bar.stop()


class RunDisplay(ProgressListener):
    """A run's progress. In a duel, the bar runs from the test's lower bound to its upper one."""

    def __init__(self, *, plain: bool = False) -> None:
        self._bar = ProgressBar(plain=plain)
        self._sprt: Sprt | None = None
        self._unannounced: tuple[Path, RunConfig] | None = None
        self._matches_before = 0

    def notice(self, text: str) -> None:
        self._bar.notice(text)

    def start(self, folder: Path, config: RunConfig) -> None:
        self._sprt, self._unannounced = config.sprt, (folder, config)
        self._bar.reset()

    def update(self, progress: RunProgress) -> None:
        if self._unannounced:  # only now is it known what is left to play
            self.notice(_announcement(*self._unannounced, progress))
            self._unannounced, self._matches_before = None, progress.matches
        done, left = progress.matches - self._matches_before, progress.total - progress.matches
        if left and not self._bar.is_due:
            return
        if (sprt := self._sprt) and (test := progress.duel):
            left = max(min(2 * (test.pairs + pairs_left(sprt, test)) - progress.matches, left), 0)
            count = f"LLR {test.llr:+.2f} ({sprt.lower:.2f}, {sprt.upper:+.2f}), {progress.matches:,}"
            count += f"/~{float(f'{progress.matches + left:.2g}'):,.0f}" if left else ""
            self._bar.show(f"{count} matches", done, left, (test.llr - sprt.lower) / (sprt.upper - sprt.lower))
        else:
            self._bar.show(f"{done:,}/{done + left:,} matches", done, left)

    def stop(self) -> None:
        self._bar.close()


def _announcement(folder: Path, config: RunConfig, progress: RunProgress) -> str:
    left = f"{'at most ' if config.sprt else ''}{progress.total - progress.matches:,}"
    size = f"{len(config.players) - len(config.retired)} players, {left}{' more' if progress.matches else ''} matches"
    return f"{folder}: {size}, {'secret deals' if config.known_seed is None else f'seed {config.seed}'}"
