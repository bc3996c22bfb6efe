"""The report's plots."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from markupsafe import Markup
from rich.cells import cell_len

from koikoi.tournament.ratings import Checkpoint
from koikoi.tournament.reports.formatting import shortened
from koikoi.tournament.reports.pages.plotting import Mark, Series, Ticks, plot, round_step, round_ticks
from koikoi.tournament.reports.summary.figures import PairingStanding, PlayerStanding
from koikoi.tournament.reports.summary.tuning import Tuning
from koikoi.tournament.tuning import Number

COLOURS = 10  # as many as report.css has; the players after these are grey
_ROW_HEIGHT = 22
_FULL_HEIGHT = 280  # that of the history with its legend, which stands beside the ranking
_LABEL_CELLS = 20
_AXIS_CELLS, _TICK_CELLS = 52, 7  # in characters: a plot's width, and the room that "−1000" needs
_MOST_BANDS = 8
_BARS_A_SIDE = 16
_SHOWN_SHARE = 0.99  # of the leads; the rest go into the outermost bars


class LeadChart(NamedTuple):
    name: str
    mean: float
    svg: Markup


def colour_of(place: int) -> str:
    """The CSS class of the player in this place of the ranking, from 0."""
    return f"colour-{place}" if place < COLOURS else "colour-rest"


def ranking_chart(players: Sequence[PlayerStanding], anchor_elo: float = 0) -> Markup | None:
    rows = [(place, player) for place, player in enumerate(players) if player.connected]
    if not rows:
        return None
    low, high = _padded(bound for _, player in rows for bound in (player.elo_low, player.elo_high))
    series = [Series("zero", [(anchor_elo, 0.5), (anchor_elo, 0.5 - len(rows))])] if low < anchor_elo < high else []
    labels = [_label(player.name) for _, player in rows]
    for row, (place, player) in enumerate(rows):
        series.append(Series(f"interval {colour_of(place)}", [(player.elo_low, -row), (player.elo_high, -row)]))
    return plot(
        "XY",
        series,
        "Each player's Elo with its 95 % interval",
        marks=[Mark(colour_of(place), (player.elo, -row)) for row, (place, player) in enumerate(rows)],
        x=round_ticks(low, high, (_AXIS_CELLS - max(map(len, labels))) // _TICK_CELLS, signed=not anchor_elo),
        y=[(-row, label) for row, label in enumerate(labels)],
        xrange=(low, high),
        range=(0.5 - len(rows), 0.5),
        height=max(50 + _ROW_HEIGHT * len(rows), min(_FULL_HEIGHT, 50 + 2 * _ROW_HEIGHT * len(rows))),
        x_title="Elo",
    )


def history_chart(
    players: Sequence[PlayerStanding], history: Sequence[Checkpoint], anchor_elo: float = 0
) -> Markup | None:
    tracks: dict[str, list[tuple[float, float, float, float]]] = {player.name: [] for player in players}
    for checkpoint in history:
        for each in checkpoint.ratings:
            if each.connected and each.name in tracks:
                tracks[each.name].append((math.log10(checkpoint.matches), each.elo, each.elo_low, each.elo_high))
    drawn = [(place, track) for place, track in enumerate(tracks.values()) if len(track) > 1]
    if not drawn:
        return None
    # The first intervals are vast, so they do not set the scale, and are cut off at its ends.
    estimates = [point[1] for _, track in drawn for point in track]
    low, high = _padded(estimates + [bound for _, track in drawn for bound in track[-1][2:]], 0.08)
    bands, lines = [], []
    for place, track in reversed(drawn):
        elos, lows, highs = ([(point[0], min(max(point[n], low), high)) for point in track] for n in (1, 2, 3))
        lines.append(Series(f"track {colour_of(place)}", elos))
        if len(drawn) <= _MOST_BANDS:
            bands.append(Series(f"band {colour_of(place)}", lows + highs[::-1]))
    return plot(
        "XY",
        bands + lines,
        "Each player's Elo as matches accumulate",
        x=_count_ticks(history[0].matches, history[-1].matches),
        y=round_ticks(low, high, 7, signed=not anchor_elo),
        range=(low, high),
        height=250,
        x_title="matches played, on a log scale",
    )


def lead_charts(names: Sequence[str], meetings: Iterable[PairingStanding]) -> list[LeadChart]:
    """For each player who has played a match out, its final leads over all opponents. They share their bars."""
    leads: dict[str, Counter[int]] = {name: Counter() for name in names}
    for met in meetings:
        if met.players[0] in leads:
            leads[met.players[0]].update(met.leads)
    everyone = sum(leads.values(), Counter[int]())
    sizes, total = sorted(everyone, key=abs), everyone.total()
    within = zip(sizes, accumulate(everyone[lead] for lead in sizes), strict=True)
    reach = next((abs(lead) for lead, count in within if count >= _SHOWN_SHARE * total), 0)
    width = round_step(reach / _BARS_A_SIDE)
    bars = max(2, math.ceil(reach / width))
    return [
        LeadChart(name, sum(lead * n for lead, n in counts.items()) / counts.total(), _histogram(counts, width, bars))
        for name, counts in leads.items()
        if counts
    ]


def _histogram(leads: Counter[int], width: int, bars: int) -> Markup:
    shares: dict[int, float] = dict.fromkeys(range(-bars, bars + 1), 0.0)
    total = leads.total()
    for lead, count in leads.items():
        bar = min(math.ceil(abs(lead) / width), bars)
        shares[bar if lead > 0 else -bar] += 100 * count / total
    # Draws have a narrow bar of their own, so that no bar mixes wins with losses.
    edge, top = width / 4, max(shares.values())
    spans = {bar: (max((bar - 1) * width, edge), bar * width) for bar in range(1, bars + 1)}
    marks = [
        Mark("span", (0, -bars * width, bars * width)),  # pygal's histogram takes its range from its bars
        *(Mark("lost", (shares[-bar], -end, -start)) for bar, (start, end) in spans.items() if shares[-bar]),
        Mark("drawn", (shares[0], -edge, edge)),
        *(Mark("won", (shares[bar], start, end)) for bar, (start, end) in spans.items() if shares[bar]),
    ]
    return plot(
        "Histogram",
        [],
        "How often a match ended with each lead",
        marks=marks,
        x=round_ticks(-bars * width, bars * width, 7),
        y=[(share, f"{share}%") for share in range(0, math.floor(top) + 1, round_step(top / 4))],
        range=(0, top),
        width=340,
        height=140,
    )


def _padded(values: Iterable[float], share: float = 0.03) -> tuple[float, float]:
    ordered = sorted(values)
    padding = max(share * (ordered[-1] - ordered[0]), 1)
    return ordered[0] - padding, ordered[-1] + padding


def _count_ticks(first: int, last: int) -> list[tuple[float, str]]:
    counts = [factor * 10**power for power in range(10) for factor in (1, 3) if first <= factor * 10**power <= last]
    return [(math.log10(count), _count_label(count)) for count in (counts if len(counts) > 1 else (first, last))]


def _count_label(count: int) -> str:
    return f"{count / 1e6:.3g}M" if count >= 1e6 else f"{count / 1e3:.3g}k" if count >= 1e3 else str(count)


def _label(name: str) -> str:
    """Cut to fit, and padded to a character a cell: pygal sets its margin by the length, but 花 is two cells wide."""
    label = shortened(name, _LABEL_CELLS)
    return label.rjust(cell_len(label) + 1)


def path_charts(tuning: Tuning) -> list[Markup]:
    """For each parameter of a tuning: a number's value, or how often each of a choice's options was tried."""
    steps = [[own for _, own in tuning.optimiser.split(place)] for place in tuning.optimiser.path]
    plan, charts = tuning.plan, []
    for parameter, path in zip(plan.parameters, zip(*steps, strict=True), strict=True):
        if isinstance(parameter, Number):
            lines, ticks = [[own[0] for own in path]], _value_ticks(parameter)
        else:
            lines = [list(line) for line in zip(*map(parameter.shares, path), strict=True)]
            ticks = [(0, "0%"), (0.5, "50%"), (1, "100%")]
        series = [
            Series(f"track {colour_of(index)}", [(step * plan.matches_per_trial, y) for step, y in enumerate(line)])
            for index, line in enumerate(lines)
        ]
        x = [(count, _count_label(count)) for count in range(0, plan.matches + 1, round_step(plan.matches / 5))]
        options: dict[str, Any] = {"xrange": (0, plan.matches), "range": (0, 1), "width": 340, "height": 160}
        charts.append(plot("XY", series, f"The path of {parameter.name}", x=x, y=ticks, x_title="matches", **options))
    return charts


def _value_ticks(number: Number) -> Ticks:
    """At round values, placed from 0 to 1."""
    low, high = number.low, number.high
    if number.log and high >= 100 * low:
        powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
        values = [10.0**power for power in powers[:: math.ceil(len(powers) / 6)]]
    else:
        unit = 1 if number.whole else 10 ** (math.floor(math.log10(high - low)) - 1)
        step = round_step((high - low) / 5 / unit) * unit
        values = [step * n for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    return [(number.coordinate(value), f"{value:z.6g}".replace("-", "−")) for value in values]
