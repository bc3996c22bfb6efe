"""From what a user asks to have tuned, to a plan."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from koikoi.engine.errors import InputError, quoted, unknown
from koikoi.strategies.players.parameters import REQUIRED, Parameter, spell
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.tuning.plan import Choice, Number, TuningPlan, plain_name

Ranges: TypeAlias = Mapping[str, str | tuple[float, float] | list[object]] | Iterable[str]
"""By name, a range as (low, high) or a list of choices; or each as `--param` takes it."""

MAX_PARAMETERS = 100
MAX_CHOICES = 20

_SHARE_FOR_TRIALS = 0.75
_MOST_TRIALS, _LEAST_PAIRS = 200, 4
_LARGEST, _LEAST_SPAN = 1e12, 1e-12
_SYNTAX = "NAME=LOW..HIGH, with :log or :STEP after it if need be, or NAME=A,B,C for a choice"
_RANGE = re.compile(r"(?P<name>[\w-]+)\s*=\s*(?P<values>[^@]+?)\s*(@\s*(?P<start>[^@]+))?")
_PLAIN = re.compile(r"""[^\s'"\\={}]+""")  # it must paste into a player's text as it is


def range_texts(ranges: Ranges) -> list[str]:
    if isinstance(ranges, Mapping):
        ranges = [f"{name}={_range_text(values)}" for name, values in ranges.items()]
    texts = [ranges] if isinstance(ranges, str) else list(ranges)
    if not 1 <= len(texts) <= MAX_PARAMETERS:
        raise InputError(f"a tuning takes 1 to {MAX_PARAMETERS} parameters, not {len(texts)}: --param {_SYNTAX}")
    return texts


def make_plan(
    spec: PlayerSpec, declared: Mapping[str, Parameter], ranges: Sequence[str], budget: int, has_opponent: bool
) -> TuningPlan:
    """The plan for the typed `ranges`. `declared` are the parameters of the player's class."""
    parameters = [_parameter(spec, declared, text) for text in ranges]
    names = [each.name for each in parameters]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"the parameter {twice[0]!r} is given twice")
    pairs = int(budget * _SHARE_FOR_TRIALS) // (4 if has_opponent else 2)
    each = max(math.ceil(pairs / _MOST_TRIALS), _LEAST_PAIRS)
    return TuningPlan(
        parameters=tuple(parameters),
        template=spec.text if spec.form == Form.COMMAND else _template(spec, names),
        budget=budget,
        trials=pairs // each,
        pairs=each,
        has_opponent=has_opponent,
    )


def _range_text(values: object) -> str:
    if isinstance(values, tuple | list):
        is_range = isinstance(values, tuple) and len(values) == 2 and not isinstance(values[0], str | bool)
        return (".." if is_range else ",").join(map(spell, values))
    return str(values)


def _template(spec: PlayerSpec, names: Sequence[str]) -> str:
    head = re.sub(r":\s*[\w-]+\s*=.*|:$", "", spec.text)
    values = {key: value for key, value in spec.parameters if plain_name(key) not in map(plain_name, names)}
    values |= {name: f"{{{name}}}" for name in names}
    return f"{head}:" + ",".join(f"{key}={value}" for key, value in values.items())


def _parameter(spec: PlayerSpec, declared: Mapping[str, Parameter], text: str) -> Number | Choice:
    if not (isinstance(text, str) and (parts := _RANGE.fullmatch(text.strip()))):
        raise InputError(f"{quoted(text)} is not a parameter to tune: write {_SYNTAX}")
    name, start, parameter = parts["name"], parts["start"], None
    if spec.form != Form.COMMAND:
        parameter = _declared(spec, declared, name)
        name, default = parameter.name, None if parameter.default is REQUIRED else spell(parameter.default)
        start = start or {plain_name(key): value for key, value in spec.parameters}.get(plain_name(name), default)
    elif f"{{{name}}}" not in spec.text:
        raise InputError(f"the command has no place for {name}: put {{{name}}} where its value goes")
    if ".." in parts["values"]:
        return _number(name, parts["values"], start, parameter)
    options = tuple(dict.fromkeys(each.strip() for each in parts["values"].split(",")))
    if not (2 <= len(options) <= MAX_CHOICES and all(map(_PLAIN.fullmatch, options))):
        raise InputError(f"{name} needs a range, LOW..HIGH, or 2 to {MAX_CHOICES} plain words with commas between")
    return Choice(name, options, start or options[0])


def _declared(spec: PlayerSpec, declared: Mapping[str, Parameter], name: str) -> Parameter:
    if not declared:
        raise InputError(f"{spec.text} has no parameters: give its __init__ some, as in `greed: float = 1.0`")
    if not (
        parameter := declared.get(name)
        or {plain_name(key): each for key, each in declared.items()}.get(plain_name(name))
    ):
        raise unknown("parameter", name, declared)
    if Path in parameter.kinds:
        raise InputError(f"{name} is a file, which cannot be tuned: enter each as a player of a tournament")
    return parameter


def _number(name: str, text: str, start: str | None, parameter: Parameter | None) -> Number:
    """A parameter with no type of its own is whole if both ends are written so, and any step is."""
    bounds, has_scale, scale = text.partition(":")
    ends, is_log = bounds.split("..", 1), scale.strip().lower() == "log"
    low, high = map(_finite, ends)
    if low is None or high is None or high - low < _LEAST_SPAN:
        raise InputError(f"{name}={text} is no range: write LOW..HIGH, the lower first, each within ±{_LARGEST:g}")
    step = _finite(scale) if has_scale and not is_log else 0.0
    if step is None or (has_scale and not is_log and not _LEAST_SPAN <= step <= (high - low) * (1 + _LEAST_SPAN)):
        raise InputError(f"{name}={text}: after the colon, write log, or a step above 0 that fits in the range")
    if is_log and low < _LEAST_SPAN:
        raise InputError(f"{name}={text}: a log scale cannot reach 0, so give it a small lower end, such as 0.001")
    kinds = [kind for kind in (int, float) if parameter is None or kind in parameter.kinds]
    if parameter and not kinds:
        raise InputError(f"{name} is {parameter.expected}, which has no range: write {name}=A,B,C")
    whole = kinds == [int] or (
        int in kinds and all(re.fullmatch(r"\s*[+-]?\d+\s*", end) for end in ends) and not step % 1
    )
    if whole and (low % 1 or high % 1 or step % 1):
        raise InputError(f"{name} is a whole number, so its range needs whole ends and steps; or declare it as a float")
    if start is None:
        middle = f"{(low + high) // 2 if whole else (low + high) / 2:.15g}"
        start = Number(name, low, high, whole, middle, is_log, step).value([0.5]) if has_scale else middle
    if _finite(start) is None:
        raise InputError(f"{name} starts as {start}, which is no number: give one, as in {name}={text}@{ends[0]}")
    return Number(name, low, high, whole, start, is_log, step)


def _finite(text: str) -> float | None:
    try:
        return value if abs(value := float(text)) <= _LARGEST else None
    except ValueError:
        return None
