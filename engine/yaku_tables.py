"""The `[yaku]` part of a rule set: points in the short form, and tables that change a yaku or define one."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from koikoi.engine.cards import Cards
from koikoi.engine.core.deck import CUP
from koikoi.engine.core.definitions import (
    ANY_MONTH,
    BUILT_IN,
    CARDS,
    DEALT_HAND,
    EXCLUSIONS,
    MAX_OWN_YAKU,
    MAX_YAKU,
    ROUNDS_MONTH,
    Yaku,
)
from koikoi.engine.core.options import MAX_POINTS
from koikoi.engine.errors import InputError, check_flag, check_range, quoted, unknown
from koikoi.engine.text import folded, is_legible

MAX_NAME_LENGTH = 40

Table = dict[str, Any]
"""One yaku's points, and those of its other keys that differ from its default."""

_CONDITIONS = ("void_with", "needs_other_yaku")
_KEYS = {
    CARDS: ("points", "cards", "needs", "extras", *_CONDITIONS),
    ROUNDS_MONTH: ("points", "any_month", *_CONDITIONS),
    DEALT_HAND: ("points",),
}
_ALL_KEYS = {key for keys in _KEYS.values() for key in keys}
_BUILT_IN = {yaku.name: yaku for yaku in BUILT_IN}
# With other cards, two of these could add up until the third replaced them, and the total would fall.
_FIXED_CARDS = [
    BUILT_IN[index].name for each in EXCLUSIONS if each.beside for index in each.first + each.second + each.beside
]


def fold(name: str) -> str:
    """Names that differ only in letter case or width, or in `-` for `_`, are one name."""
    return folded(name).replace("-", "_")


def merge_tables(layers: Sequence[Any], options: Collection[str]) -> dict[str, Table]:
    """Every yaku's table, after each of `layers` has changed what it names. No yaku may be named as an option."""
    tables: dict[str, Table] = {yaku.name: {"points": yaku.points} for yaku in BUILT_IN}
    for layer in layers:
        if not isinstance(layer, Mapping):
            raise InputError(f"yaku must be a table of names and points, not {quoted(layer)}")
        named: dict[str, set[str]] = {}
        for written, changes in layer.items():
            changes = changes if isinstance(changes, Mapping) else {"points": changes}
            name = _name_of(written, changes, tables, options)
            if named.setdefault(name, set()) & changes.keys():
                raise InputError(f"yaku {written!r} is set twice: letter case, - and _ do not tell names apart")
            named[name] |= changes.keys()
            tables[name] = _changed(name, tables.get(name, {}), changes, options)
    # A stored rule set keeps its cards in an earlier layer, and opens as it was played.
    for name in [name for name, keys in named.items() if name not in _BUILT_IN and keys & {"cards", "needs"}]:
        _check_is_new(name, tables)
    return {name: tables[name] for name in [*_BUILT_IN, *sorted(tables.keys() - _BUILT_IN.keys())]}


def define(name: str, table: Table, *, set_extras: bool) -> Yaku:
    """The yaku that a merged table stands for."""
    yaku = _BUILT_IN.get(name) or Yaku(name, 0)
    changes: Table = {key: Cards(value).bits if isinstance(value, str) else value for key, value in table.items()}
    if yaku.extra_cards:
        changes.setdefault("extras", set_extras)
    if "cards" in changes:  # a card that is named counts as itself, and once
        changes |= {"cup_as": 0, "also": yaku.also & ~changes["cards"]}
    if changes.pop("any_month", False):
        changes["takes"] = ANY_MONTH
    return dataclasses.replace(yaku, **changes)


def _name_of(written: object, changes: Mapping[str, Any], known: Collection[str], options: Collection[str]) -> str:
    if not isinstance(written, str):
        raise unknown("yaku", written, known)
    if written in known:
        return written
    for name in known:
        if fold(name) == fold(written):
            return name
    if fold(written) in options and "cards" not in changes:
        raise InputError(f"{written!r} is an option, so it belongs above [yaku]")
    if "cards" not in changes:
        raise InputError(f"{unknown('yaku', written, known)} (a yaku of your own is a table with cards and points)")
    if fold(written) in {*options, *_ALL_KEYS, "total"}:
        raise InputError(f"the name {written!r} clashes with a word that the rules use; give the yaku another")
    if not (len(written) <= MAX_NAME_LENGTH and is_legible(written) and written == written.strip()):
        raise InputError(
            f"a yaku's name has 1 to {MAX_NAME_LENGTH} printable characters, with no space at either end, "
            f"not {quoted(written)}"
        )
    if len(known) == MAX_YAKU:
        raise InputError(f"{written!r} is one too many: a rule set may define {MAX_OWN_YAKU} yaku, so remove one")
    return written


def _changed(name: str, table: Table, changes: Mapping[str, Any], options: Collection[str]) -> Table:
    yaku, table = _BUILT_IN.get(name) or Yaku(name, 0), dict(table)
    keys = _KEYS[yaku.takes]
    for key, value in changes.items():
        if key in options:
            raise InputError(f"{key!r} is an option, so it belongs above [yaku] and its tables")
        if key in ("cards", "needs") and name in _FIXED_CARDS:
            raise InputError(f"the cards of {name} are fixed: give it 0 points, and define a yaku of another name")
        if key in _ALL_KEYS and key not in keys:
            raise InputError(f"yaku.{name} takes no {key}; its keys are: {', '.join(keys)}")
        if key not in keys:
            raise unknown(f"key of yaku.{name}", key, keys)
        table[key] = None if value is None and key != "points" else _checked(f"yaku.{name}", key, value)
    if changes.keys() == {"points"}:
        return table
    if "points" not in table:
        raise InputError(f"yaku.{name} has no points: add a line such as points = 5")
    defaults = {"cards": str(Cards.from_bits(yaku.cards)), "needs": yaku.needs, "void_with": ""}
    defaults |= {"needs_other_yaku": False, "any_month": False, "extras": None if yaku.extra_cards else yaku.extras}
    table = {key: table[key] for key in keys if table.get(key) not in (None, defaults.get(key))}
    if yaku.takes == CARDS:
        _check_needs(define(name, table, set_extras=True))
    return table


def _checked(owner: str, key: str, value: object) -> object:
    if key == "points":
        return check_range(owner, value, 0, MAX_POINTS)
    if key == "needs":
        return check_range(f"{owner}.needs", value, 1, 48)
    if key not in ("cards", "void_with"):
        return check_flag(f"{owner}.{key}", value)
    try:
        cards = Cards(value)  # type: ignore[arg-type]
    except InputError as error:
        raise InputError(f"{owner}.{key}: {error}") from None
    if key == "cards" and not cards:
        raise InputError(f'{owner}.cards is empty: name them, as in cards = "2a 4a 8b"')
    return str(cards)


def _check_needs(yaku: Yaku) -> None:
    size = yaku.cards.bit_count()
    if (yaku.needs or 1) > size:
        raise InputError(f"yaku.{yaku.name} needs {yaku.needs or 1} of only {size} cards: lower needs, or add cards")
    if spoilt := yaku.void_with & yaku.shape.required:
        raise InputError(f"yaku.{yaku.name} takes {Cards.from_bits(spoilt)}, so take that out of its void_with")


def _check_is_new(name: str, tables: Mapping[str, Table]) -> None:
    """Refuse a yaku that has a built-in one's own cards, and so would score on top of it."""
    own = define(name, tables[name], set_extras=False)
    for other in (define(each, tables[each], set_extras=False) for each in _BUILT_IN if "cards" not in tables[each]):
        same_cards = own.cards in (other.cards, other.cards & ~CUP if other.cup_as else other.cards)
        if own.points and other.points and same_cards and not other.also and own.shape.needs == other.shape.needs:
            raise InputError(
                f"yaku.{name} repeats the built-in {other.name}, and both would score: "
                f"write [yaku.{other.name}] to change that one, or give it 0 points"
            )
