"""Rule sets and the presets. The options are declared in `core/options.py`, and the yaku in `core/definitions.py`."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from koikoi.engine.core.definitions import Yaku
from koikoi.engine.core.options import CHOICES, RuleOptions
from koikoi.engine.errors import InputError, check_flag, check_range, quoted, unknown
from koikoi.engine.yaku_tables import Table, define, fold, merge_tables

V = TypeVar("V")

_OPTIONS = {option.name: option for option in dataclasses.fields(RuleOptions)}
_KEYS = (*_OPTIONS, "yaku", "yaku_tables", "base")


class _ReadOnly(Mapping[str, V]):
    def __init__(self, items: Mapping[str, V]) -> None:
        self._items = dict(items)

    def __getitem__(self, name: str) -> V:
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


@dataclass(frozen=True, kw_only=True, eq=False)
class Rules(RuleOptions):
    """A rule set. `Rules()` is `classic`; docs/rules.md explains each option."""

    yaku: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    """The base points of every yaku. As an argument it takes points or a table for each, as a rules file does."""
    yaku_tables: Mapping[str, Mapping[str, Any]] = dataclasses.field(default_factory=dict)
    """What those tables say beside points."""

    def __post_init__(self) -> None:
        for name in _OPTIONS:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))
        tables = merge_tables(_layers(self.yaku, self.yaku_tables), _KEYS)
        points = {name: table.pop("points") for name, table in tables.items()}
        rest = {name: _ReadOnly(table) for name, table in tables.items() if table}
        object.__setattr__(self, "yaku", _ReadOnly(points))
        object.__setattr__(self, "yaku_tables", _ReadOnly(rest))

    @cached_property
    def definitions(self) -> tuple[Yaku, ...]:
        return tuple(define(name, self._table(name), set_extras=self.set_extras) for name in self.yaku)

    def replace(self, /, **changes: Any) -> "Rules":
        """A copy with some options changed. `yaku` changes only what it names."""
        for name in changes:
            if fold(name) in map(fold, self.yaku):
                raise InputError(f"{quoted(name)} is a yaku, so it belongs under [yaku]")
            if name not in _KEYS or name == "base":
                raise unknown("rules option", name, _KEYS)
        if changes.keys() & {"yaku", "yaku_tables"}:
            layers = _layers(self.yaku, self.yaku_tables) + _layers(
                changes.get("yaku", {}), changes.get("yaku_tables", {})
            )
            changes |= {"yaku": {}, "yaku_tables": merge_tables(layers, _KEYS)}
        return dataclasses.replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        """The options, fit for JSON and for `from_dict`."""
        tables = {name: dict(table) for name, table in self.yaku_tables.items()}
        return {name: getattr(self, name) for name in _OPTIONS} | {"yaku": dict(self.yaku), "yaku_tables": tables}

    @staticmethod
    def from_dict(options: Mapping[str, Any]) -> "Rules":
        """The rules that a rules file with these keys would give, `base` included."""
        if not isinstance(options, Mapping) or not all(isinstance(name, str) for name in options):
            raise InputError(f"rules must be a table of options by name, not {quoted(options)}")
        changes = dict(options)
        base = Rules.preset(changes.pop("base", "classic"))
        return base.replace(**changes)

    @staticmethod
    def preset(name: str) -> "Rules":
        if not isinstance(name, str) or name.lower() not in PRESETS:
            raise unknown("preset", name, PRESETS)
        return PRESETS[name.lower()]

    def changes_from(self, base: "Rules") -> dict[str, Any]:
        """The options that differ from `base`, as `replace` takes them. A yaku that only `base` has is switched off."""
        changes = {name: getattr(self, name) for name in _OPTIONS if getattr(self, name) != getattr(base, name)}
        yaku = {}
        for name in {**self.yaku, **base.yaku}:
            mine, theirs = self._table(name), base._table(name)
            table = {key: mine.get(key) for key in mine | theirs if mine.get(key) != theirs.get(key)}
            if table:
                yaku[name] = table if mine and table.keys() != {"points"} else mine.get("points", 0)
        return changes | ({"yaku": yaku} if yaku else {})

    def nearest_preset(self) -> str:
        """The preset that differs in the fewest options, months aside."""
        return min(PRESETS, key=lambda name: len(self.changes_from(PRESETS[name]).keys() - {"months"}))

    def _table(self, name: str) -> Table:
        return {"points": self.yaku[name], **self.yaku_tables.get(name, {})} if name in self.yaku else {}

    @cached_property
    def _key(self) -> str:
        """The rules as one string, which is quick to compare and hash for the caches behind every decision."""
        return json.dumps(self.to_dict())

    def __eq__(self, other: object) -> bool:
        return self._key == other._key if isinstance(other, Rules) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key)

    def __str__(self) -> str:
        name = self.nearest_preset()
        changes = self.changes_from(PRESETS[name])
        changes |= changes.pop("yaku", {})
        return f"{name} with {_listed(changes)}" if changes else name


def _checked(name: str, value: object) -> object:
    if name in CHOICES:
        if not isinstance(value, str) or value not in CHOICES[name]:
            raise unknown(name, value, CHOICES[name])
        return value
    if _OPTIONS[name].type is bool:
        return check_flag(name, value)
    least, most = _OPTIONS[name].metadata["range"]
    if name != "koikoi_limit":
        return check_range(name, value, least, most)
    unlimited = isinstance(value, str) and value == "unlimited"
    return value if unlimited else check_range(name, value, least, most, ' or "unlimited"')


def _layers(yaku: object, tables: object) -> list[object]:
    """What `merge_tables` takes. `to_dict` keeps points apart from tables, but a new yaku needs both at once."""
    if not isinstance(tables, Mapping) or not all(isinstance(table, Mapping) for table in tables.values()):
        raise InputError(f"yaku_tables must hold a table for each yaku that it names, not {quoted(tables)}")
    points = (
        {name: {"points": each} for name, each in yaku.items() if type(each) is int}
        if isinstance(yaku, Mapping)
        else {}
    )
    return [{name: {**points.get(name, {}), **table} for name, table in tables.items()}, yaku]


def _listed(changes: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name} = ({_listed(value)})" if isinstance(value, dict) else f"{name} = {str(value).lower()}"
        for name, value in changes.items()
    )


PRESETS = {
    "classic": Rules(),
    "nintendo": Rules(
        double_from=7, stack_counts=False, koikoi_shared=True, exhausted_passes_deal=True, yaku={"tsukifuda": 0}
    ),
    "koikoi-japan": Rules(
        months=8,
        start_points=30,
        loser_pays=True,
        redeal_teshi=True,
        redeal_field_pairs=False,
        set_extras=False,
        stack_ribbon_sets=True,
        sake_after_koikoi=3,
        koikoi_limit="unlimited",
        koikoi_bonus=True,
        double_from=0,
        double_after_koikoi=False,
        oya_ken=1,
        yaku={"hanami-zake": 1, "tsukimi-zake": 1, "tsukifuda": 0, "teshi": 0, "kuttsuki": 0},
    ),
}
