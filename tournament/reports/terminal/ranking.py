"""The terminal report of a run: the ranking, the cross table and the forfeits."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from koikoi.engine.notation import MAX_LENGTH
from koikoi.engine.text import printable
from koikoi.tournament.hosting.failures import POSITION
from koikoi.tournament.reports.formatting import counted, shortened, signed
from koikoi.tournament.reports.summary import remarks
from koikoi.tournament.reports.summary.figures import Adjusted, PairingStanding, PlayerStanding
from koikoi.tournament.reports.summary.summary import Summary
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

_LEAST_WIDTH = 72  # any narrower, and rich would cut figures short; the terminal can wrap instead
_MOST_PAIRINGS_LISTED, _MOST_OF_A_KIND = 15, 5
_CLOSE_MARK = "~"
_LEAST_CROSS_NAME, _CROSS_CELL = 12, 4  # "100" and a space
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
        yield from ("", _ranking_table(standings), "")
        yield from _with_commands(_remarks(standings))
    if standings.matches and len(standings.players) > 2:
        yield from _head_to_head(standings, width)
    if standings.forfeits:
        yield from _forfeits(standings)
    if standings.duel:
        yield from ("", plain(f"Verdict: {standings.conclusion}", "bold"))
        yield from _with_commands(remarks.on_test(standings) + remarks.on_undecided(standings, folder))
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
        yield f"{_CLOSE_MARK} marks a player too close to the one above."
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
    room = width - len("99 ") - _CROSS_CELL * len(standings.ranked)
    if len(standings.ranked) > 2 and room >= _LEAST_CROSS_NAME and not gauntlet:
        yield heading("Cross table", "the row's score against the column, in %")
        yield from _cross_table(standings, room)
    if gauntlet or len(standings.pairings) <= _MOST_PAIRINGS_LISTED:
        yield heading("Pairings", "LOS: likelihood of superiority; Lead: mean points a match")
        yield _pairings_table([each for each in standings.pairings if each.matches])
    else:
        yield from ("", plain("The report page and --json give each pairing's score, Elo and point lead."))


def _forfeits(standings: Summary) -> Iterator[RenderableType]:
    yield heading(
        "Forfeits", "each is a loss, and stays out of the points" + "; --json has the details" * (not standings.public)
    )
    for group in standings.forfeits:
        yield plain(group.player, "bold") + plain(f", {counted(group.count, 'time')}: {group.reason}", "not bold")
        lines = [f"first in match {group.match}, against {group.opponent}"]
        error, *position = group.detail.rsplit(f"\n{POSITION} ", 1)  # the last, since a bot may print one too
        lines += [line.strip()[:_MOST_DETAIL] for line in error.strip().splitlines()[-1:]]
        lines += [remarks.meaning_of(group.reason)] * standings.public
        yield Padding(Text("\n").join(map(plain, lines)), (0, 0, 0, 2), expand=False)
        yield from (pasteable(f"  {POSITION} {each[:MAX_LENGTH]}") for each in position)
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


def _ranking_table(standings: Summary) -> Table:
    # There is no room for both the adjusted Elo and the counts.
    middle = ("Adjusted", "Score") if standings.luck else ("Score", "Wins", "Draws", "Losses")
    figures = figure_columns("Elo", "+/-" if len(standings.players) > 2 else "95% interval", *middle, "ms/move")
    table = bare_table(Column("#", justify="right", no_wrap=True), Column("Player", overflow="fold"), *figures)
    close = {gap.worse for gap in remarks.close_gaps(standings)}
    for player in standings.ranked + standings.unranked:
        name = plain(player.name, "bold") + Text(" (withdrawn)" if player.withdrawn else "", "not bold red")
        name += Text(" (retired)" if player.retired else "", "not bold dim")
        results = [_percent(player.score), *(f"{count:,}" for count in (player.wins, player.draws, player.losses))]
        if player.adjusted:
            is_rated = player.connected and player.name != standings.anchor
            results = [_adjusted(player.adjusted, _scale(standings)) if is_rated else "", results[0]]
        table.add_row(
            f"{_CLOSE_MARK * (player.name in close)}{standings.places.get(player.name, '-')}",
            name,
            *_rating(player, standings),
            *results,
            _milliseconds(player.ms_per_decision),
        )
    return table


def _cross_table(standings: Summary, room: int) -> Iterator[Text]:
    """Each row's score against each column. A name has `room` cells at most."""
    places = standings.places
    size = min(max(cell_len(printable(name)) for name in places), room)
    yield Text(f"{'#':>2} {'':{size}}" + "".join(f"{place:>{_CROSS_CELL}}" for place in places.values()), "underline")
    for name, place in places.items():
        cells = (_cross_cell(standings.meetings.get((name, opponent))) for opponent in places)
        yield Text.assemble(f"{place:>2} {set_cell_size(shortened(name, size), size)}", *cells)


def _pairings_table(pairings: Sequence[PairingStanding]) -> Table:
    adjusted = ["Adjusted"] * any(each.adjusted for each in pairings)
    figures = figure_columns("W-D-L", "Elo", "95% interval", *adjusted, "LOS", "Lead")
    table = bare_table(Column("Pairing", overflow="fold"), *figures)
    for each in pairings:
        table.add_row(
            plain(" v ".join(each.players)),
            f"{each.wins}-{each.draws}-{each.losses}",
            signed(each.elo),
            f"{signed(each.elo_low)} to {signed(each.elo_high)}",
            *([_adjusted(each.adjusted, signed)] if each.adjusted else []),
            f"{each.los:.0%}",
            "-" if each.mean_lead is None else f"{each.mean_lead:+z.1f}",
        )
    return table


def _rating(player: PlayerStanding, standings: Summary) -> tuple[str, str]:
    if not player.connected:
        return "?", ""
    show = _scale(standings)
    if player.name == standings.anchor:
        return show(player.elo), ""
    if len(standings.players) == 2:  # the interval is their pairing's, which need not be symmetric
        return show(player.elo), f"{show(player.elo_low)} to {show(player.elo_high)}"
    return show(player.elo), f"{(player.elo_high - player.elo_low) / 2:.0f}"


def _adjusted(figures: Adjusted, show: Callable[[float], str]) -> str:
    return f"{show(figures.elo)} +/-{(figures.elo_high - figures.elo_low) / 2:.0f}"


def _scale(standings: Summary) -> Callable[[float], str]:
    return (lambda elo: str(round(elo))) if standings.anchor_elo else signed


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _milliseconds(time: float) -> str:
    if time < 0.001:
        return "<0.001" if time else "-"
    return f"{time:.3f}" if time < 1 else f"{time:,.1f}"


def _cross_cell(met: PairingStanding | None) -> tuple[str, str]:
    if met is None or (score := met.score) is None:
        return "-".rjust(_CROSS_CELL), "dim"
    return f"{100 * score:{_CROSS_CELL}.0f}", "green" if score > 0.55 else "red" if score < 0.45 else ""
