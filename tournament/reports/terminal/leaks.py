"""A player's leaks in a terminal."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType
from rich.table import Column, Table

from koikoi.engine.text import printable
from koikoi.tournament.reports.summary.leaks import Leak, LeakSummary, Loss
from koikoi.tournament.reports.terminal.layout import as_text, bare_table, figure_columns, plain

_LEAKS_WITH_EXAMPLES = 3
_BAR_CELLS = 20


def leaks_text(summary: LeakSummary) -> str:
    shown = [leak for leak in summary.leaks if leak.is_clear and leak.examples][:_LEAKS_WITH_EXAMPLES]
    lines = [printable(line) for leak in shown for line in _example_lines(leak)]  # not wrapped, so that they paste
    if shown:
        lines += ["", "--html FILE links every leak's positions to a replay; --json has a test for each."]
    return "\n".join([as_text(_report(summary)), *lines])


def _report(summary: LeakSummary) -> Iterator[RenderableType]:
    yield from map(plain, (summary.headline, summary.basis, *summary.warnings))
    tables = {"Leak": summary.by_kind, "Stage": summary.by_stage, "Score": summary.by_score}
    for title, losses in tables.items():
        if losses:
            yield from ("", _table(title, losses))


def _table(title: str, losses: Mapping[str, Loss]) -> Table:
    table = bare_table(Column(title, width=34), *figure_columns("Decisions", "A match", "+/-"), Column())
    whole = max(sum(max(loss.loss_per_match, 0) for loss in losses.values()), 1e-9)
    for name, loss in losses.items():
        margin = "" if loss.margin is None else f"{100 * loss.margin:.1f}"
        bar = "#" * round(_BAR_CELLS * loss.loss_per_match / whole) if loss.is_clear else ""
        table.add_row(name, f"{loss.decisions:,}", f"{loss.loss_per_match:z.1%}", margin, bar)
    return table


def _example_lines(leak: Leak) -> Iterator[str]:
    yield from ("", f"Where it {leak.kind}:")
    for each in leak.examples:
        place = f"match {each.record.number}, round {each.decision.round}, turn {each.decision.turn}"
        place += f" of {each.source}" * (len({other.source for other in leak.examples}) > 1)
        yield f"  {-each.loss:6.1%}  {place}: {each.decision.action}; best {each.best}"
    if command := leak.examples[0].command:
        yield from ("  Its reasons for the first:", f"    {command}")
    yield "  The first as a test:"
    yield from (f"    {line}" for line in leak.examples[0].test.splitlines())
