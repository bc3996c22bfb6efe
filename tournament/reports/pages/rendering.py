"""From a template in assets/ to a file."""

import os
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FunctionLoader, StrictUndefined
from markupsafe import Markup

from koikoi.engine.cards import CARDS, Kind
from koikoi.engine.errors import InputError
from koikoi.engine.files import write_text
from koikoi.engine.machine.cache import cache_folder
from koikoi.engine.text import printable
from koikoi.engine.version import VERSION
from koikoi.tournament.reports.formatting import counted, shortened, signed
from koikoi.tournament.store.database import refuse_overwriting


def render_page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def write_page(template: str, path: str | os.PathLike[str], **values: object) -> None:
    page, target = render_page(template, **values), Path(path)
    # A slip of the hand must not put a page in place of the store or the record that it was made from.
    refuse_overwriting(target)
    if target.suffix.lower() not in (".html", ".htm") and target.is_file() and target.stat().st_size:
        raise InputError(f"{target} exists, and would be lost: give the page a name that ends in .html")
    write_text(target, page)


@cache
def _environment() -> Environment:
    folder = cache_folder()  # compiling the templates is a tenth of a short run
    environment = Environment(
        loader=FunctionLoader(_read_asset),
        bytecode_cache=FileSystemBytecodeCache(str(folder)) if folder and folder.is_dir() else None,
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"asset": lambda name: Markup(_read_asset(name)), "counted": counted}
    environment.globals |= {"cards": CARDS, "kinds": list(Kind), "version": VERSION, "shortened": shortened}
    environment.globals["public"] = False  # whether the page's readers lack the run, and so can run no command
    environment.filters |= {
        "thousands": _figure(",d"),
        "percent": _figure("z.1%"),
        "decimal": _figure(",.2f"),
        "signed": _signed,
        "whole": _figure("z.0f"),
        "signed_decimal": _figure("+z.2f"),
        "duration": _duration,
        # Filters, not macros, which cost five times as much: a large field has these in each of 15,000 cells.
        "interval": lambda figures: f"{_signed(figures.elo_low)} to {_signed(figures.elo_high)}",
        "results": lambda figures: f"{figures.wins:,d}–{figures.draws:,d}–{figures.losses:,d}",
    }
    return environment


def _read_asset(name: str) -> str:
    return (files("koikoi.tournament.reports.pages") / "assets" / name).read_text(encoding="utf-8")


def _visible(value: object) -> object:
    """Escaping leaves control characters alone, and a right-to-left override would reverse the text around it."""
    if isinstance(value, Markup) or not isinstance(value, str) or value.isprintable():
        return value
    return "\n".join(map(printable, value.expandtabs(4).split("\n")))


def _figure(layout: str) -> Callable[[float | None], str]:
    return lambda value: "–" if value is None else format(value, layout).replace("-", "−")


def _signed(value: float) -> str:
    return signed(value).replace("-", "−")


def _duration(milliseconds: float) -> str:
    for unit, size in (("s", 1e3), ("ms", 1.0), ("µs", 1e-3), ("ns", 1e-6)):
        if milliseconds >= size:
            return f"{milliseconds / size:.{0 if milliseconds >= 10 * size else 1}f} {unit}"
    return "–"
