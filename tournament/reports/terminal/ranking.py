"""The terminal report of a run: the ranking, the cross table and the forfeits."""

import shlex
from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column
from rich.text import Text

from koikoi.tournament.reports.formatting import counted
from koikoi.tournament.reports.summary import Summary, remarks
from koikoi.tournament.reports.summary.tuning import Tuning
from koikoi.tournament.reports.terminal.layout import (
    TEXT_WIDTH,
    as_text,
    bare_table,
    figure_columns,
    heading,
    pasteable,
    plain,
)
from koikoi.tournament.reports.terminal.tables import CLOSE_MARK, cross_tables, pairings_table, ranking_table

_LEAST_WIDTH = 72  # any narrower, and rich would cut figures short; the terminal can wrap instead
_MOST_PAIRINGS_LISTED = 15
_MOST_DETAIL = 300  # characters of a traceback's last line, which names the error


def print_standings(standings: Summary) -> None:
    """To standard output, in colour if that is a terminal."""
    console = Console(highlight=False)
    console.width = max(console.width, _LEAST_WIDTH)
    if console.is_terminal:
        console.print(Group(*_report(standings, console.width)), crop=False)
    else:
        print(standings_text(standings, console.width))


def standings_text(standings: Summary, width: int = TEXT_WIDTH) -> str:
    return as_text(_report(standings, width), width)


def _report(standings: Summary, width: int) -> Iterator[RenderableType]:
    config = standings.config
    yield plain(f"Run {standings.run}: {remarks.on_progress(standings)}", "bold")
    yield plain(f"Rules: {config.rules}." + f" Seed: {standings.seed}." * (standings.seed is not None))
    yield from ("", ranking_table(standings), "")
    yield from map(plain, _remarks(standings))
    if standings.matches:
        yield from _head_to_head(standings, width)
    if standings.forfeits:
        yield from _forfeits(standings)
    if verdict := remarks.on_verdict(standings):
        yield from (Text(), plain(verdict[0], "bold"), *map(plain, verdict[1:]))
    if standings.tuning:
        yield from _tuning(standings.tuning)


def _remarks(standings: Summary) -> Iterator[str]:
    yield remarks.on_anchor(standings) + " +/- is the 95% margin." * (len(standings.players) > 2)
    yield from remarks.on_luck(standings)
    if not all(player.connected for player in standings.players):
        yield "? marks a player whom no results link to the anchor yet."
    if neighbours := remarks.on_neighbour(standings):
        yield f"{CLOSE_MARK} marks a player too close to the one above."
    yield from neighbours + remarks.on_transitivity(standings) + remarks.on_withdrawal(standings)
    yield from remarks.on_retirement(standings)


def _head_to_head(standings: Summary, width: int) -> Iterator[RenderableType]:
    gauntlet, pairings = standings.config.gauntlet, [each for each in standings.pairings if each.matches]
    if not gauntlet:  # a gauntlet's would be one row, which the list of pairings gives in full
        yield heading("Cross table", "the row's score against the column, in %")
        for index, table in enumerate(cross_tables(standings, width)):
            yield from ("", table) if index else (table,)
    if gauntlet or len(standings.pairings) <= _MOST_PAIRINGS_LISTED:
        yield heading("Pairings", "LOS: likelihood of superiority; Lead: mean points a match")
        yield pairings_table(pairings)
    else:
        yield from ("", plain("The report page and --json give each pairing's Elo, interval and point lead."))
    if len(standings.pairings) == 1 and not standings.config.isolate:
        yield plain(f"Pentanomial (pairs, the worst result first): {list(pairings[0].pentanomial)}")


def _forfeits(standings: Summary) -> Iterator[RenderableType]:
    yield heading("Forfeits", "each is a loss, and stays out of the points; --json has the details")
    for group in standings.forfeits:
        yield plain(group.player, "bold") + plain(f", {counted(group.count, 'time')}: {group.reason}", "not bold")
        lines = [f"first in match {group.match}, against {group.opponent}"]
        lines += [line.strip()[:_MOST_DETAIL] for line in group.detail.strip().splitlines()[-1:]]
        yield Padding(Text("\n").join(map(plain, lines)), (0, 0, 0, 2), expand=False)
        if group.command:
            yield pasteable(f"  {remarks.rematch_command(standings, group)}")


def _tuning(tuning: Tuning) -> Iterator[RenderableType]:
    yield heading("Tuning", f"{tuning.matches:,} matches of trials, on other deals than those above")
    table = bare_table(Column("Parameter"), *figure_columns("Untuned", "So far" if tuning.matches_left else "Tuned"))
    for each in tuning.plan.parameters:
        table.add_row(*map(plain, (each.name, each.start, tuning.values[each.name])))
    yield from (table, *map(plain, tuning.notes), "", plain(tuning.conclusion, "bold"))
    yield pasteable(shlex.quote(tuning.player))
