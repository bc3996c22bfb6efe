"""The terminal report of a run: the ranking, the cross table and the forfeits."""

import shlex
from collections.abc import Iterable, Iterator

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column
from rich.text import Text

from koikoi.engine.notation import MAX_LENGTH
from koikoi.tournament.hosting.failures import POSITION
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
_MOST_PAIRINGS_LISTED, _MOST_OF_A_KIND = 15, 5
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
    folder = str(standings.run)
    state = "complete" if standings.complete else f"unfinished: {remarks.still_to_play(standings, folder)}"
    yield plain(f"{'Standings' if standings.public else f'Run {folder}'}: {remarks.played(standings)}, {state}", "bold")
    yield plain(f"Rules: {standings.config.rules}." + f" Seed: {standings.seed}." * (standings.seed is not None))
    if standings.matches or not standings.tuning:
        yield from ("", ranking_table(standings), "")
        yield from _with_commands(_remarks(standings))
    if standings.matches and len(standings.players) > 2:
        yield from _head_to_head(standings, width)
    if standings.forfeits:
        yield from _forfeits(standings)
    if standings.duel and (sprt := standings.config.sprt):
        yield from ("", plain(f"Verdict: {standings.conclusion}", "bold"))
        yield plain(
            f"The test weighs a lead of {sprt.elo1:g} Elo against one of {sprt.elo0:g}; its log-likelihood "
            f"ratio{', with luck taken out,' * standings.tests_with_luck} is {standings.duel.llr:.2f}, "
            f"with bounds of {sprt.lower:.2f} and {sprt.upper:.2f}."
        )
        yield from _with_commands(remarks.on_undecided(standings, folder))
    if standings.tuning:
        yield from _tuning(standings.tuning)


def _with_commands(sentences: Iterable[str]) -> Iterator[Text]:
    """A command that ends a sentence gets a line to itself, to be pasted."""
    for sentence in sentences:
        words, _, command = sentence.partition(" `") if sentence.endswith("`") else (sentence, "", "")
        yield from (plain(words), pasteable(command[:-1])) if command else (plain(words),)


def _remarks(standings: Summary) -> Iterator[str]:
    anchor = f"Elo is anchored with {standings.anchor or 'the mean'} at {standings.anchor_elo:g}."
    yield anchor + " +/- is the 95% margin." * (len(standings.players) > 2)
    if not all(player.connected for player in standings.players):
        yield "? marks a player whom no results link to the anchor yet."
    if neighbours := remarks.on_neighbours(standings):
        yield f"{CLOSE_MARK} marks a player too close to the one above."
    yield from _capped(neighbours, "pairs of neighbours cannot be told apart")
    yield from _capped(remarks.on_transitivity(standings), "results do not fit the ratings")
    yield from remarks.on_only_pairing(standings) + remarks.on_unranked(standings)
    yield from remarks.on_luck(standings, str(standings.run))


def _capped(sentences: list[str], rest: str) -> list[str]:
    if len(sentences) <= _MOST_OF_A_KIND + 1:
        return sentences
    return [*sentences[:_MOST_OF_A_KIND], f"{len(sentences) - _MOST_OF_A_KIND:,} more {rest}; the page lists them."]


def _head_to_head(standings: Summary, width: int) -> Iterator[RenderableType]:
    gauntlet = standings.config.gauntlet  # its cross table would be one row, which the list of pairings gives in full
    if len(standings.ranked) > 2 and not gauntlet:
        yield heading("Cross table", "the row's score against the column, in %")
        for index, table in enumerate(cross_tables(standings, width)):
            yield from ("", table) if index else (table,)
    if gauntlet or len(standings.pairings) <= _MOST_PAIRINGS_LISTED:
        yield heading("Pairings", "LOS: likelihood of superiority; Lead: mean points a match")
        yield pairings_table([each for each in standings.pairings if each.matches])
    else:
        yield from ("", plain("The report page and --json give each pairing's Elo, interval and point lead."))


def _forfeits(standings: Summary) -> Iterator[RenderableType]:
    yield heading(
        "Forfeits", "each is a loss, and stays out of the points" + "; --json has the details" * (not standings.public)
    )
    for group in standings.forfeits:
        yield plain(group.player, "bold") + plain(f", {counted(group.count, 'time')}: {group.reason}", "not bold")
        lines = [f"first in match {group.match}, against {group.opponent}"]
        error, _, position = group.detail.partition(f"\n{POSITION} ")
        lines += [line.strip()[:_MOST_DETAIL] for line in error.strip().splitlines()[-1:]]
        lines += [remarks.meaning_of(group.reason)] * standings.public
        yield Padding(Text("\n").join(map(plain, lines)), (0, 0, 0, 2), expand=False)
        if position:
            yield pasteable(f"  {POSITION} {position[:MAX_LENGTH]}")
        if group.command:
            yield pasteable(f"  {remarks.rematch_command(standings, group)}")


def _tuning(tuning: Tuning) -> Iterator[RenderableType]:
    yield heading("Tuning", f"{tuning.matches:,} matches of trials, on other deals than those above")
    table = bare_table(Column("Parameter"), *figure_columns("Untuned", "So far" if tuning.matches_left else "Tuned"))
    for each in tuning.plan.parameters:
        table.add_row(*map(plain, (each.name, each.start, tuning.values[each.name])))
    yield table
    yield from (*map(plain, tuning.remarks), Text(), plain(tuning.conclusion, "bold"))
    yield plain("The best so far:" if tuning.matches_left else "The tuned player:")
    yield pasteable(shlex.quote(tuning.player))
