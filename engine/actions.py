"""Actions, and the phases in which they are taken."""

from enum import StrEnum
from typing import Any

from koikoi.engine.cards import CARDS, Card, Frozen, selector
from koikoi.engine.core import state as codes
from koikoi.engine.errors import InputError, quoted


class Phase(StrEnum):
    """What the player to move must decide."""

    PLAY = "play"
    PICK_FOR_PLAYED = "pick-for-played"
    PICK_FOR_DRAWN = "pick-for-drawn"
    KEEP_OR_LEAVE = "keep-or-leave"
    STOP_OR_CALL = "stop-or-call"
    OVER = "over"


PHASES = {getattr(codes, phase.name): phase for phase in Phase}


class Action(Frozen):
    """`Action("play 8a")`, `"pick 8c"`, `"stop"`, `"koikoi"`, `"keep"` or `"leave"`. There is one object for each."""

    __slots__ = ("card", "code", "kind")
    kind: str
    """The first word."""
    card: Card | None
    """The hand card that is played, or the field card that is picked."""
    code: int
    """The number that compiled code uses: the card's index, or 48 to 51."""

    def __new__(cls, text: "str | Action") -> "Action":
        if isinstance(text, Action):
            return text
        if isinstance(text, str) and text in _BY_TEXT:
            return _BY_TEXT[text]
        spelling = " ".join(text.lower().replace("koi-koi", "koikoi").split()) if isinstance(text, str) else ""
        if spelling not in _BY_TEXT:
            raise InputError(
                f"{quoted(text)} is not an action: use 'play 8a', 'pick 8c', 'stop', 'koikoi', 'keep' or 'leave'"
            )
        return _BY_TEXT[spelling]

    def __hash__(self) -> int:
        return self.code

    def __reduce__(self) -> tuple[Any, ...]:
        return Action, (str(self),)

    def __str__(self) -> str:
        return f"{self.kind} {self.card.name}" if self.card else self.kind

    def __repr__(self) -> str:
        return f"Action({str(self)!r})"


def _make_action(kind: str, code: int) -> Action:
    action = object.__new__(Action)
    action._fill(kind=kind, code=code, card=CARDS[code] if code < len(CARDS) else None)
    return action


_WORDS = tuple(_make_action(kind, getattr(codes, kind.upper())) for kind in ("stop", "koikoi", "keep", "leave"))
_PLAYS = (*(_make_action("play", card.index) for card in CARDS), *_WORDS)
_PICKS = tuple(_make_action("pick", card.index) for card in CARDS)
ACTIONS = _PLAYS + _PICKS
"""Every action: by its code, and then the picks by theirs."""
_BY_TEXT = {str(action): action for action in ACTIONS}
_IS_PICK = tuple(phase in (codes.PICK_FOR_PLAYED, codes.PICK_FOR_DRAWN) for phase in range(codes.OVER + 1))
_select_plays, _select_picks = selector(_PLAYS), selector(_PICKS)
ACTIONS_BY_PHASE = tuple(_select_picks if is_pick else _select_plays for is_pick in _IS_PICK)
"""`actions_of` with one call fewer."""


def action_of(phase: int, code: int) -> Action:
    return (_PICKS if _IS_PICK[phase] else _PLAYS)[code]


def actions_of(phase: int, bits: int) -> tuple[Action, ...]:
    """The actions of a kernel's bit set, in order."""
    return ACTIONS_BY_PHASE[phase](bits)


def bits_of(actions: tuple[Action, ...]) -> int:
    """Actions as a kernel's bit set."""
    bits = 0
    for action in actions:
        bits |= 1 << action.code
    return bits
