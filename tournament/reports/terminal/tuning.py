"""The end of a tuning's terminal report."""

import shlex
from collections.abc import Iterator

from rich.cells import chop_cells
from rich.console import RenderableType
from rich.table import Column

from koikoi.tournament.reports.summary.tuning import Tuning
from koikoi.tournament.reports.terminal.layout import bare_table, figure_columns, heading, plain

_ROOM_FOR_QUOTES = 8


def tuning_report(tuning: Tuning, width: int) -> Iterator[RenderableType]:
    yield heading("Tuning", f"{tuning.matches:,} matches of trials, on other deals than those above")
    table = bare_table(Column("Parameter"), *figure_columns("Untuned", "So far" if tuning.matches_left else "Tuned"))
    for each in tuning.plan.parameters:
        table.add_row(*map(plain, (each.name, each.start, tuning.values[each.name])))
    yield table
    yield from map(plain, tuning.notes)
    yield ""
    yield plain(tuning.conclusion, "bold")
    *lines, last = map(shlex.quote, chop_cells(tuning.player, width - _ROOM_FOR_QUOTES))
    yield from (plain(f"{line}\\") for line in lines)  # a shell joins them into one word
    yield plain(last)
