"""The look that the terminal's reports share. Colour adds no information."""

from collections.abc import Iterable

from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from koikoi.engine.text import printable

TEXT_WIDTH = 80


def plain(text: str, style: str = "") -> Text:
    """Text that is neither markup nor control codes."""
    return Text(printable(text), style)


def pasteable(text: str) -> Text:
    """A line that is never wrapped, so that a shell takes it whole."""
    return Text(printable(text), no_wrap=True, overflow="ignore")


def heading(title: str, explanation: str) -> Text:
    return Text.assemble("\n", (title, "bold"), (f" ({explanation})", "dim"))


def bare_table(*columns: Column) -> Table:
    return Table(*columns, box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style="underline")


def figure_columns(*headers: str) -> list[Column]:
    return [Column(header, justify="right", no_wrap=True) for header in headers]


def as_text(parts: Iterable[RenderableType], width: int = TEXT_WIDTH) -> str:
    """Render with no colour, and no space at the ends of lines."""
    console = Console(width=width, legacy_windows=False, color_system=None, force_jupyter=False)
    with console.capture() as capture:
        console.print(Group(*parts), crop=False)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
