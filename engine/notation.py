"""A position as one line of text. Each part is a name and its value, and no sign in it means anything to a shell.

month 3 of 12, dealer, hand 2c 4c, field 5d 6c, pile 3a 3c 9a 9c, stop-or-call, history 3cx3a +9cx9a
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypedDict, cast

from koikoi.engine.actions import Action, Phase
from koikoi.engine.cards import CARDS, Card, Cards, CardsLike
from koikoi.engine.core.state import DRAW, KEEP, KEEP_OR_LEAVE, PLAY, STOP, STOP_OR_CALL, logged_action, logged_phase
from koikoi.engine.errors import InputError, quoted, unknown
from koikoi.engine.public_facts import ENDINGS, event_of
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.text import folded

MAX_LENGTH = 2000


class Position(TypedDict, total=False):
    """What a player knows, by the names of an observation's attributes. docs/positions.md explains each."""

    month: int
    seat: int
    is_dealer: bool
    score: int
    opponent_score: int
    multiplier: int
    hand: CardsLike
    shown: CardsLike
    field: CardsLike
    pile: CardsLike
    calls: int
    called_on: int
    opponent_pile: CardsLike
    opponent_calls: int
    opponent_called_on: int
    opponent_shown: CardsLike
    opponent_hand_size: int
    turn: int
    is_waiting: bool
    phase: str
    pending: Card | str | None
    history: str


class Move(NamedTuple):
    """A step of a history. A pick is part of the play or the draw that it follows."""

    phase: int
    code: int
    captures: Cards = Cards()
    """From the field."""

    def __str__(self) -> str:
        if self.code >= STOP:
            return _MOVE_WORDS[self.code - STOP]
        return "+" * (self.phase == DRAW) + "x".join(map(str, [CARDS[self.code], *self.captures]))


CARD_SETS = "hand", "shown", "field", "pile", "opponent_pile", "opponent_shown"
PHASE_NAMES = *(str(phase) for phase in Phase if phase != Phase.OVER), *ENDINGS.values()

_MOVE_WORDS = "stop", "koikoi", "keep", "leave"
# These words stand alone, and set a part.
_FLAGS: dict[str, tuple[str, object]] = {
    "dealer": ("is_dealer", True),
    "non_dealer": ("is_dealer", False),
    "waiting": ("is_waiting", True),
    **{name.replace("-", "_"): ("phase", name) for name in PHASE_NAMES},
}
_FLAG_FOR = {meaning: flag.replace("_", "-") for flag, meaning in _FLAGS.items()}
_NAMES = sorted({*Position.__annotations__, *_FLAGS, "of", "rules"} - {"is_dealer", "is_waiting"}, reverse=True)
# A name comes before those that begin it, so the longest is found. Spaces are optional.
_NAME = re.compile(f"(rules|history|(?:{'|'.join(_NAMES).replace('_', '[-_ ]*')})(?![a-z]))")
_BY_LETTERS = {name.replace("_", ""): name for name in _NAMES}
_CARD = r"\d+ *[a-z]"
_MOVE = re.compile(rf"(\+?) *({_CARD})((?: *x *{_CARD})*)|koi-?koi|stop|keep|leave|[^ /,]+")
_CUSTOM = "custom"


def write_position(position: Position, rules: Rules) -> str:
    """The line for a position. It leaves out what is empty, and what these rules leave no doubt about."""
    parts: dict[str, Any] = {**position, "month": f"{position['month']} of {rules.months}"}
    if not rules.blind_match:
        del parts["opponent_hand_size"], parts["turn"]
    if not rules.field_multiplier:
        del parts["multiplier"]
    if parts["score"] == parts["opponent_score"] == rules.start_points:
        del parts["score"], parts["opponent_score"]
    if parts["phase"] == Phase.PLAY:
        del parts["phase"]
    words = [] if _preset_of(rules) == "classic" else [f"rules {_preset_of(rules)}"]
    for name, value in parts.items():
        if name == "pending" and value:
            words[-1] += f" {value}"
        elif name in ("is_dealer", "phase") or (name == "is_waiting" and value):
            words.append(_FLAG_FOR[name, value])
        elif value or name in ("score", "opponent_score", "opponent_hand_size"):
            words.append(f"{name.replace('_', '-')} {value}")
    return ", ".join(words)


@lru_cache(maxsize=16)  # a replay writes a line for each decision
def _preset_of(rules: Rules) -> str:
    name = rules.nearest_preset()
    return name if rules == load_rules(name, months=rules.months) else _CUSTOM


def read_position(text: str, rules: RulesLike | None) -> tuple[Position, Rules]:
    """The parts of a line, and its rules: `rules` if they are given, for as many months as the line says."""
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise InputError(f"a position is a text of at most {MAX_LENGTH:,} characters, not {quoted(text)}")
    before, *pieces = _NAME.split(re.sub(r"[\s,;:=|\"']+", " ", folded(text)))
    if before.strip() or not pieces:
        _check_words(before)
        raise InputError(f"{quoted(text)} is not a position, which looks like: hand 2c 4c, field 4a 6c, pile 3a 3c")
    parts: dict[str, Any] = {}

    def put(name: str, value: object) -> None:
        if name in parts:
            raise InputError(f"the position gives its {name.removeprefix('is_').replace('_', '-')} twice")
        parts[name] = value

    for word, value in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
        name = _BY_LETTERS[re.sub("[^a-z]", "", word)]
        if name in _FLAGS:
            put(*_FLAGS[name])
        if value or name not in (*_FLAGS, "phase"):
            put("pending" if name in _FLAGS else name, _value(name, word, value))
    named, months = parts.pop("rules", "classic"), parts.pop("of", None)
    if rules is None and named == _CUSTOM:
        raise InputError("this position has rules of its own, which its text does not hold: give their file as well")
    return cast(Position, parts), load_rules(Rules.preset(named) if rules is None else rules, months=months)


def _value(name: str, word: str, text: str) -> object:
    if name in ("history", "rules"):
        return text
    _check_words(text)
    if name in CARD_SETS:
        return [card.replace(" ", "") for card in re.findall(rf"{_CARD}|[^ -]+", text)]
    if name in ("pending", "pick_for_played", "pick_for_drawn", "keep_or_leave"):
        return text.replace(" ", "")
    if name in _FLAGS or name == "phase":
        raise InputError(f"in a position, nothing follows {word!r}, but here {quoted(text)} does")
    if not re.fullmatch(r"-? *[0-9]+", text):
        raise InputError(f"in a position, a whole number follows {word!r}, not {quoted(text)}")
    return int(text.replace(" ", ""))


def _check_words(text: str) -> None:
    if word := re.search(r"(?<![0-9])[a-z][a-z_-]+", text):
        raise unknown("part of a position", word[0], sorted(name.replace("_", "-") for name in _NAMES))


def write_history(log: Iterable[int]) -> str:
    """The text of a state's log."""
    return "".join(map(_written, log)).lstrip(" /")


@cache
def _written(entry: int) -> str:
    event = event_of(entry)
    if event.action and event.action.kind == "pick":
        return f"x{event.card}"
    move = Move(logged_phase(entry), logged_action(entry), event.captured - {event.card})
    return f" / {move}" if move.phase == PLAY else f" {move}"


def read_history(text: str) -> list[Move]:
    """The moves in `3cx3a +8c koikoi / 5d +9c`: `x` marks a capture and `+` a draw."""
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise InputError(f"a history is a text such as '3cx3a +8c / 5d +9c', not {quoted(text)}")
    moves = []
    for found in _MOVE.finditer(" ".join(folded(text).split())):
        drawn, card, captures = (part.replace(" ", "") for part in found.groups(""))
        if card:
            moves.append(Move(DRAW if drawn else PLAY, Card(card).index, Cards(captures.split("x")[1:])))
        elif found[0].replace("-", "") in _MOVE_WORDS:
            code = Action(found[0]).code
            moves.append(Move(STOP_OR_CALL if code < KEEP else KEEP_OR_LEAVE, code))
        else:
            raise InputError(f"{quoted(found[0])} is no move of a history, which looks like: 3cx3a +8c koikoi / 5d +9c")
    return moves
