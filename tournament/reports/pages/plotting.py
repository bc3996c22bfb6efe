"""pygal, set up to draw bare SVG that the page's style sheet colours."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, tostring

import pygal
from markupsafe import Markup
from pygal.style import Style

_WIDTH = 370  # near a phone's own, so that the labels keep their size on one
_FONT_SIZE = 11
_DRAWN_TAGS = {"svg", "g", "path", "rect", "circle", "text"}
_UNUSED_CLASSES = {"background", "tooltip-overlay", "text-overlay"}
_SURPLUS_DIGITS = re.compile(r"(?<=\.\d)\d+")

Ticks = Iterable[tuple[float, str]]


class Mark(NamedTuple):
    """A dot or a bar. All of a chart's go in one series, since pygal takes a millisecond for each series."""

    css_class: str
    value: tuple[float, ...]


class Series(NamedTuple):
    css_class: str
    values: Sequence[tuple[float, ...]]


def plot(
    kind: str,
    series: Sequence[Series],
    description: str,
    *,
    x: Ticks,
    y: Ticks,
    marks: Sequence[Mark] = (),
    **options: Any,
) -> Markup:
    """An inline chart. `kind` names a class of pygal's, and `options` are its own."""
    chart = getattr(pygal, kind)(
        css=[],
        js=[],
        style=Style(label_font_size=_FONT_SIZE, major_label_font_size=_FONT_SIZE, title_font_size=_FONT_SIZE),
        show_legend=False,
        truncate_label=-1,
        spacing=6,
        margin=4,
        margin_right=14,
        dots_size=4,
        x_labels=[{"value": value, "label": label} for value, label in x],
        y_labels=[{"value": value, "label": label} for value, label in y],
        **{"width": _WIDTH, "show_x_guides": True, **options},
    )
    classes = {f"serie-{index}": each.css_class for index, each in enumerate(series)} | {"x": "x-axis", "y": "y-axis"}
    for each in series:
        chart.add("", list(each.values), show_dots=False)
    chart.add("", [{"value": value, "node": {"class": name}} for name, value in marks], stroke=False)
    classes |= {name: name for name, _ in marks}
    svg = _bare(chart.render_tree(), classes)
    svg.attrib = {"viewBox": svg.attrib["viewBox"], "class": "plot", "role": "img", "aria-label": description}
    return Markup(tostring(svg, encoding="unicode"))


def round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20, 50 ... that is at least `least`."""
    unit: int = 10 ** math.floor(math.log10(max(least, 1)))
    return next(factor * unit for factor in (1, 2, 5, 10) if factor * unit >= least)


def round_ticks(low: float, high: float, most: int, *, signed: bool = True) -> list[tuple[float, str]]:
    step = round_step((high - low) / most)
    values = range(math.ceil(low / step) * step, math.floor(high) + 1, step)
    return [(value, format(value, "+" * signed).replace("-", "−") if value else "0") for value in values]


def _bare(node: Element, classes: dict[str, str]) -> Element:
    """A copy without pygal's scripts, styles, tooltips, random ids and date, and with our classes on the series."""
    copy = Element(node.tag, {name: _SURPLUS_DIGITS.sub("", value) for name, value in node.attrib.items()})
    if kept := [classes[name] for name in copy.attrib.pop("class", "").split() if name in classes]:
        copy.set("class", " ".join(kept))
    copy.text = node.text
    for child in node:
        if child.tag in _DRAWN_TAGS and _UNUSED_CLASSES.isdisjoint(child.get("class", "").split()):
            bare = _bare(child, classes)
            if bare.tag != "g" or len(bare):
                copy.append(bare)
    return copy
