"""Rule sets: the options, their allowed values and the presets."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from koikoi.engine.errors import InputError, quoted, unknown
from koikoi.engine.errors import check_range as check_range

_CLASSIC_YAKU = {
    "goko": 10,
    "shiko": 8,
    "ame-shiko": 7,
    "sanko": 5,
    "hanami-zake": 5,
    "tsukimi-zake": 5,
    "ino-shika-cho": 5,
    "aka-tan": 5,
    "ao-tan": 5,
    "aka-ao-tan": 10,
    "tane": 1,
    "tan": 1,
    "kasu": 1,
    "tsukifuda": 4,
    "teshi": 6,
    "kuttsuki": 6,
}
YAKU_NAMES = tuple(_CLASSIC_YAKU)
CUP_ROLES = ("both", "either", "animal")
MAX_MONTHS = 12
_MAX_POINTS = 1000
_RANGES = {
    "months": (1, MAX_MONTHS),
    "koikoi_limit": (0, 100),
    "double_from": (0, _MAX_POINTS),
    "oya_ken": (0, _MAX_POINTS),
    "sake_after_koikoi": (0, _MAX_POINTS),
    "start_points": (0, _MAX_POINTS),
}


class _YakuValues(Mapping[str, int]):
    """The base points of every yaku: read-only, hashable, and classic where not given."""

    def __init__(self, changes: object) -> None:
        if not isinstance(changes, Mapping):
            raise InputError(f"yaku must be a table of names and points, not {quoted(changes)}")
        self._points = dict(_CLASSIC_YAKU)
        for name, points in changes.items():
            if name in _OPTION_NAMES:
                raise InputError(f"{name!r} is an option, so it belongs above [yaku]")
            if name not in self._points:
                raise unknown("yaku", name, YAKU_NAMES)
            self._points[name] = check_range(f"yaku.{name}", points, 0, _MAX_POINTS)

    def __getitem__(self, name: str) -> int:
        return self._points[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)

    def __hash__(self) -> int:
        return hash(tuple(self._points.values()))

    def __repr__(self) -> str:
        return repr(self._points)


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A rule set. `Rules()` is `classic`; docs/rules.md explains each option."""

    months: int = 12
    koikoi_limit: int | Literal["unlimited"] = 1
    koikoi_shared: bool = False
    koikoi_bonus: bool = False
    double_from: int = 8
    double_after_koikoi: bool = True
    oya_ken: int = 0
    exhausted_passes_deal: bool = False
    field_multiplier: bool = False
    forced_match: bool = False
    blind_match: bool = False
    sake_cup: Literal["both", "either", "animal"] = "both"
    sake_after_koikoi: int = 0
    stack_counts: bool = True
    stack_ribbon_sets: bool = False
    set_extras: bool = True
    redeal_field_pairs: bool = True
    redeal_teshi: bool = False
    start_points: int = 0
    loser_pays: bool = False
    yaku: Mapping[str, int] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "yaku", _YakuValues(self.yaku))
        for option in dataclasses.fields(self):
            name, value = option.name, getattr(self, option.name)
            if option.type is bool and not isinstance(value, bool):
                raise InputError(f"{name} must be true or false, not {quoted(value)}")
            unlimited = name == "koikoi_limit" and isinstance(value, str) and value == "unlimited"
            if name in _RANGES and not unlimited:
                also = ' or "unlimited"' if name == "koikoi_limit" else ""
                object.__setattr__(self, name, check_range(name, value, *_RANGES[name], also))
        if not isinstance(self.sake_cup, str) or self.sake_cup not in CUP_ROLES:
            raise unknown("sake_cup", self.sake_cup, CUP_ROLES)

    def replace(self, /, **changes: Any) -> "Rules":
        """A copy with some options changed. `yaku` changes only the yaku that it names."""
        for name in changes:
            if name in YAKU_NAMES:
                raise InputError(f"{quoted(name)} is a yaku, so it belongs under [yaku]")
            if name not in _OPTION_NAMES:
                raise unknown("rules option", name, [*_OPTION_NAMES, "base"])
        if isinstance(changes.get("yaku"), Mapping):
            changes["yaku"] = {**self.yaku, **changes["yaku"]}
        return dataclasses.replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        """Every option, fit for JSON and for `from_dict`."""
        return {each.name: getattr(self, each.name) for each in dataclasses.fields(self)} | {"yaku": dict(self.yaku)}

    @staticmethod
    def from_dict(options: Mapping[str, Any]) -> "Rules":
        """The rules that a rules file with these keys would give, `base` included."""
        if not isinstance(options, Mapping) or not all(isinstance(name, str) for name in options):
            raise InputError(f"rules must be a table of options by name, not {quoted(options)}")
        changes = dict(options)
        return Rules.preset(changes.pop("base", "classic")).replace(**changes)

    @staticmethod
    def preset(name: str) -> "Rules":
        if not isinstance(name, str) or name.lower() not in PRESETS:
            raise unknown("preset", name, PRESETS)
        return PRESETS[name.lower()]

    def changes_from(self, base: "Rules") -> dict[str, Any]:
        """The options that differ from `base`, as `replace` takes them."""
        theirs = base.to_dict()
        changes = {name: value for name, value in self.to_dict().items() if value != theirs[name]}
        if "yaku" in changes:
            changes["yaku"] = {name: points for name, points in self.yaku.items() if points != base.yaku[name]}
        return changes

    def nearest_preset(self) -> str:
        """The preset that differs in the fewest options, months aside."""
        return min(PRESETS, key=lambda name: len(self.changes_from(PRESETS[name]).keys() - {"months"}))

    def __str__(self) -> str:
        name = self.nearest_preset()
        changes = self.changes_from(PRESETS[name])
        changes |= changes.pop("yaku", {})
        listed = ", ".join(f"{option} = {str(value).lower()}" for option, value in changes.items())
        return f"{name} with {listed}" if listed else name


_OPTION_NAMES = tuple(option.name for option in dataclasses.fields(Rules))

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
