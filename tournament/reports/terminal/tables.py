"""The tables of the terminal report. They are plain ASCII but for the names."""

import math
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from koikoi.engine.text import printable
from koikoi.tournament.reports.formatting import shortened, signed
from koikoi.tournament.reports.summary import Adjusted, PairingStanding, PlayerStanding, Summary, remarks
from koikoi.tournament.reports.terminal.layout import bare_table, figure_columns, plain

CLOSE_MARK = "~"
_WIDEST_CROSS_NAME = 20
_CROSS_CELL = 4  # "100" and a space


def ranking_table(standings: Summary) -> Table:
    # There is no room for both the adjusted Elo and the counts.
    middle = ("Adjusted", "Score") if standings.luck else ("Score", "Wins", "Draws", "Losses")
    figures = figure_columns("Elo", "+/-" if len(standings.players) > 2 else "95% interval", *middle, "ms/move")
    table = bare_table(Column("#", justify="right", no_wrap=True), Column("Player", overflow="fold"), *figures)
    close = {gap.worse for gap in remarks.close_gaps(standings)}
    places = {player.name: f"{CLOSE_MARK * (player.name in close)}{n}" for n, player in enumerate(standings.ranked, 1)}
    for player in standings.ranked + standings.unranked:
        name = plain(player.name, "bold") + Text(" (withdrawn)" if player.withdrawn else "", "not bold red")
        name += Text(" (retired)" if player.retired else "", "not bold dim")
        results = [_percent(player.score), *(f"{count:,}" for count in (player.wins, player.draws, player.losses))]
        if player.adjusted:
            is_rated = player.connected and player.name != standings.anchor
            results = [_adjusted(player.adjusted, _scale(standings)) if is_rated else "", results[0]]
        table.add_row(
            places.get(player.name, "-"),
            name,
            *_rating(player, standings),
            *results,
            _milliseconds(player.ms_per_decision),
        )
    return table


def cross_tables(standings: Summary, width: int) -> Iterator[Segments]:
    """Each row's score against each column, in as many blocks of columns as the width takes."""
    names = [player.name for player in standings.ranked]
    scores = {each.players: each.score for pairing in standings.pairings for each in (pairing, pairing.reversed())}
    rank_width = len(str(len(names)))
    widest = max(cell_len(printable(name)) for name in names)
    name_width = min(widest, max(_WIDEST_CROSS_NAME, width - rank_width - 1 - _CROSS_CELL * len(names)))
    most = max(1, (width - rank_width - 1 - name_width) // _CROSS_CELL)
    size = math.ceil(len(names) / math.ceil(len(names) / most))
    for start in range(0, len(names), size):
        opponents = names[start : start + size]
        # Not a `Table`: rich would measure and wrap each cell, and 100 players have 10,000.
        ranks = "".join(f"{start + each + 1:>{_CROSS_CELL}}" for each in range(len(opponents)))
        parts = [Segment(f"{'#':>{rank_width}} {'':{name_width}}{ranks}", Style(underline=True)), Segment.line()]
        for rank, name in enumerate(names, 1):
            parts.append(Segment(f"{rank:>{rank_width}} {set_cell_size(shortened(name, name_width), name_width)}"))
            parts += [*(_cross_cell(scores.get((name, opponent))) for opponent in opponents), Segment.line()]
        yield Segments(parts)


def pairings_table(pairings: Sequence[PairingStanding]) -> Table:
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


def _cross_cell(score: float | None) -> Segment:
    if score is None:
        return Segment("-".rjust(_CROSS_CELL), Style.parse("dim"))
    colour = "green" if score > 0.55 else "red" if score < 0.45 else "none"
    return Segment(f"{100 * score:{_CROSS_CELL}.0f}", Style.parse(colour))
