"""The replay viewer of the terminal. It fits 80 columns by 24 lines."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Literal

from rich.console import Console
from rich.text import Text

from koikoi.tournament.reports.replay.frames import Annotation, Replay
from koikoi.tournament.reports.terminal.board import draw_board
from koikoi.tournament.reports.terminal.transcript import (
    MISTAKES_TITLE,
    chances_lines,
    luck_lines,
    mistake_lines,
    sentence,
    transcript,
)
from koikoi.tournament.store.records.record import MatchRecord

if TYPE_CHECKING:
    from prompt_toolkit.formatted_text import ANSI

_WIDEST = 100
_CAPTION_LINES = 4

_Page = Literal["board", "mistakes", "position"]


def show_replay(record: MatchRecord, annotations: Iterable[Annotation] = ()) -> None:
    """Let the user step through a match; off a terminal, print all of it."""
    replay, console = Replay(record, annotations, luck=True), Console()
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not console.is_dumb_terminal:
        Viewer(replay).run()
    else:
        print("\n".join(transcript(replay)))


class Viewer:
    def __init__(self, replay: Replay) -> None:
        self.replay, self.index = replay, 0
        self.page: _Page = "board"
        self._console = Console(force_terminal=True, color_system="256", legacy_windows=False)

    def run(self) -> None:
        from prompt_toolkit import Application  # slow to import, and a pipe has no use for it
        from prompt_toolkit.filters import Condition
        from prompt_toolkit.key_binding import KeyBindings
        from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window

        def window(draw: Callable[[int], Text], fixed: bool) -> Window:
            control = FormattedTextControl(lambda: self._as_ansi(draw, application.output.get_size().columns))
            return Window(
                control,
                wrap_lines=Condition(lambda: self.page == "position"),
                always_hide_cursor=True,
                height=_CAPTION_LINES + 1 if fixed else None,
            )

        bindings = KeyBindings()
        for key, action in self._actions().items():
            bindings.add(key)(partial(lambda action, _: action(), action))
        bindings.add("q")(lambda event: event.app.exit())
        bindings.add("c-c")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        # On a short screen it is the board that loses lines, and not the caption or the keys.
        layout = Layout(HSplit([window(self.body, fixed=False), window(self.footer, fixed=True)]))
        application: Application[None] = Application(layout, key_bindings=bindings, full_screen=True)
        application.run()

    def body(self, width: int) -> Text:
        replay, frame = self.replay, self.replay.frames[self.index]
        if self.page == "mistakes":
            title = Text(f"{MISTAKES_TITLE}\n", "bold")
            return Text("\n").join([title, *mistake_lines(replay)])
        if self.page == "position":
            return Text(frame.observation.to_text() if frame.observation else "No decision here.")
        title = Text.assemble((frame.where, "bold"), (f"  match {replay.number}, {replay.rules}", "dim"))
        title.truncate(width, overflow="ellipsis")
        return Text("\n").join([title, draw_board(frame.snapshot, replay.names, marked=frame.marked, width=width)])

    def footer(self, width: int) -> Text:
        frame = self.replay.frames[self.index]
        if self.page == "mistakes":
            caption, keys = [], f"1-{len(self.replay.mistakes)} go to a mistake   m back   q quit"
        else:
            parts = sentence(self.replay, frame), *chances_lines(frame), *luck_lines(self.replay, frame)
            caption = [line for part in parts for line in part.wrap(self._console, width)]
            keys = (
                f"←/→ step   ↑/↓ round   Home/End   p position   {'m mistakes   ' * bool(self.replay.mistakes)}q quit"
            )
        return Text("\n").join([*(caption + [Text()] * _CAPTION_LINES)[:_CAPTION_LINES], Text(keys, "dim")])

    def _actions(self) -> dict[str, Callable[[], None]]:
        replay = self.replay
        moves: dict[tuple[str, ...], Callable[[], None]] = {
            ("right", "l", "space", "enter"): lambda: self._go(self.index + 1),
            ("left", "h", "backspace"): lambda: self._go(self.index - 1),
            ("down", "j", "pagedown"): lambda: self._go(replay.next_round(self.index)),
            ("up", "k", "pageup"): lambda: self._go(replay.previous_round(self.index)),
            ("home", "g"): partial(self._go, 0),
            ("end", "G"): partial(self._go, len(replay.frames)),
            ("m",): partial(self._toggle, "mistakes" if replay.mistakes else "board"),
            ("p",): partial(self._toggle, "position"),
        }
        jumps = {str(number): partial(self._go, index) for number, index in enumerate(replay.mistakes, 1)}
        return {**{key: move for keys, move in moves.items() for key in keys}, **jumps}

    def _go(self, index: int) -> None:
        self.index = max(0, min(len(self.replay.frames) - 1, index))
        self.page = "board" if self.page == "mistakes" else self.page

    def _toggle(self, page: _Page) -> None:
        self.page = "board" if self.page == page else page

    def _as_ansi(self, draw: Callable[[int], Text], columns: int) -> "ANSI":
        from prompt_toolkit.formatted_text import ANSI

        with self._console.capture() as capture:
            self._console.print(draw(min(columns, _WIDEST)), end="", soft_wrap=True)
        return ANSI(capture.get())
