"""The path of each parameter in a tuning."""

import math
from typing import NamedTuple

from markupsafe import Markup

from koikoi.tournament.reports.pages.charts import colour_of, count_label
from koikoi.tournament.reports.pages.plotting import Series, Ticks, plot, round_step
from koikoi.tournament.reports.summary.tuning import Tuning
from koikoi.tournament.tuning import Choice, Number


class PathChart(NamedTuple):
    parameter: Number | Choice
    value: str
    svg: Markup


def path_charts(tuning: Tuning) -> list[PathChart]:
    """A number's value, or how often each of a choice's options was tried, as matches accumulate."""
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
        x = [(count, count_label(count)) for count in range(0, plan.matches + 1, round_step(plan.matches / 5))]
        options = {"xrange": (0, plan.matches), "range": (0, 1), "width": 340, "height": 160, "x_title": "matches"}
        svg = plot("XY", series, f"The path of {parameter.name}", x=x, y=ticks, **options)
        charts.append(PathChart(parameter, tuning.values[parameter.name], svg))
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
