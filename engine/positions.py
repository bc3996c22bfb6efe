"""A player's view of a round, to and from the parts of a `Position`.

A history is taken back from the cards that are given, and then played again by the rules. So the view knows all that
the history tells, such as which cards the opponent let lie.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from koikoi.engine.actions import PHASES
from koikoi.engine.cards import CARDS, Card, Cards, cards_of
from koikoi.engine.core import fields
from koikoi.engine.core.dealing import prevents_play
from koikoi.engine.core.moves import apply, legal_actions
from koikoi.engine.core.options import Options, options_of, plain_options
from koikoi.engine.core.state import (
    DRAW,
    KEEP,
    KEEP_OR_LEAVE,
    KOIKOI,
    PICK_FOR_DRAWN,
    PICK_FOR_PLAYED,
    PLAY,
    STOP_OR_CALL,
    State,
)
from koikoi.engine.core.turn import HAND_SIZE, STOCK_SIZE
from koikoi.engine.core.views import hidden_count, may_hold
from koikoi.engine.errors import InputError, check_flag, check_range, quoted, unknown
from koikoi.engine.layouts import MAX_SCORE, MAX_TOTAL, Layout, build_state, require, require_distinct
from koikoi.engine.machine.jit import entry
from koikoi.engine.machine.records import to_bytes
from koikoi.engine.notation import CARD_SETS, PHASE_NAMES, Move, Position, read_history, write_history
from koikoi.engine.public_facts import ENDINGS
from koikoi.engine.rules import Rules
from koikoi.engine.yaku import MAX_CALLS

_RANGES = {
    "month": (1, 12),
    "seat": (0, 1),
    "multiplier": (1, 6),
    "turn": (0, STOCK_SIZE),
    "opponent_hand_size": (0, HAND_SIZE),
    **dict.fromkeys(("score", "opponent_score"), (-MAX_SCORE, MAX_SCORE)),
    **dict.fromkeys(("calls", "opponent_calls"), (0, MAX_CALLS)),
    **dict.fromkeys(("called_on", "opponent_called_on"), (0, MAX_TOTAL)),
}
_WITH_A_PENDING_CARD = {"pick-for-played": PLAY, "pick-for-drawn": DRAW, "keep-or-leave": DRAW}
_BETWEEN_TURNS = "play", "exhausted", "lucky"


def position_of(view: bytes, seat: int) -> Position:
    """Every part of a seat's packed view."""
    other, (pending,), (ending,), (phase,) = 1 - seat, fields.pending(view), fields.ending(view), fields.phase(view)
    score, shown, pile = fields.score(view), fields.shown(view), fields.pile(view)
    calls, banked = fields.calls(view), fields.banked(view)
    return Position(
        month=fields.month(view)[0],
        seat=seat,
        is_dealer=fields.dealer(view)[0] == seat,
        score=score[seat],
        opponent_score=score[other],
        multiplier=fields.multiplier(view)[0],
        hand=cards_of(fields.hand(view)[seat]),
        shown=cards_of(shown[seat]),
        field=cards_of(fields.field(view)[0]),
        pile=cards_of(pile[seat]),
        calls=calls[seat],
        called_on=banked[seat],
        opponent_pile=cards_of(pile[other]),
        opponent_calls=calls[other],
        opponent_called_on=banked[other],
        opponent_shown=cards_of(shown[other]),
        opponent_hand_size=fields.hand_size(view)[other],
        turn=fields.turn(view)[0],
        is_waiting=fields.player(view)[0] != seat,
        phase=ENDINGS[ending] if ending else str(PHASES.get(phase, "draw")),
        pending=CARDS[pending.bit_length() - 1] if pending else None,
        history=write_history(fields.log(view)),
    )


def build_view(position: Position, rules: Rules) -> tuple[State, int, int]:
    """The view that a position describes, its player's seat, and that player's legal actions as a bit set."""
    given = _checked(position)
    seat, phase, moves = given["seat"], given["phase"], read_history(given.pop("history", ""))
    _check_cards(given, rules)
    if given["pending"] and not moves:
        moves = [Move(_WITH_A_PENDING_CARD[phase], given["pending"].index)]
    if moves and moves[0].phase == KEEP_OR_LEAVE:
        raise InputError(f"a history cannot begin with {moves[0]}: put the card that was drawn before it")
    require(moves or phase not in ("stopped", "exhausted"), f"a round that is {phase} needs its history")
    view = build_state(_taken_back(_layout_of(given, rules), moves, phase), rules)
    if rules.field_multiplier and (view.turn or view.phase != PLAY):  # the field as it was dealt is not known
        view.multiplier = given.get("multiplier", view.multiplier)
    legal = _replay(view, moves, options_of(rules))
    _check_result(given, position_of(to_bytes(view), seat), moves)
    _check_hidden_cards(view, 1 - seat, plain_options(rules))
    return view, seat, 0 if given["is_waiting"] else legal


def _checked(position: Mapping[str, Any]) -> dict[str, Any]:
    """The parts in their proper types, with the defaults that depend on nothing else."""
    given: dict[str, Any] = {"month": 1, "seat": 0, "is_waiting": False, "phase": "play", "pending": None}
    given |= dict.fromkeys(CARD_SETS, Cards())
    for name, value in position.items():
        if name in CARD_SETS:
            value = Cards(value)
        elif name in _RANGES:
            value = check_range(name, value, *_RANGES[name])
        elif name in ("is_dealer", "is_waiting"):
            value = check_flag(name, value)
        elif name == "pending":
            value = value if value is None else Card(value)
        elif name == "phase" and not (isinstance(value, str) and value in PHASE_NAMES):
            raise unknown("phase", value, PHASE_NAMES)
        elif name not in Position.__annotations__:
            raise unknown("part of a position", name, Position.__annotations__)
        given[name] = value
    return given


def _check_cards(given: Mapping[str, Any], rules: Rules) -> None:
    phase, pending, shown = given["phase"], given["pending"], given["shown"] | given["opponent_shown"]
    if (phase in _WITH_A_PENDING_CARD) != bool(pending):
        needs = "has no pending card" if pending else f"needs its pending card, as in '{phase} 8c'"
        raise InputError(f"the phase {quoted(str(phase))} {needs}")
    places = {name.replace("_", "-"): given[name] for name in CARD_SETS if name != "shown"}
    require_distinct(places | {"pending": Cards([pending] if pending else [])})
    require(given["shown"] <= given["hand"], f"{given['shown'] - given['hand']} is shown, but is not in the hand")
    require(rules.blind_match or phase == "lucky" or not shown, f"{shown} is shown, but only blind_match shows cards")
    require(rules.blind_match or phase != "keep-or-leave", "only blind_match has the phase keep-or-leave")
    if phase.startswith("pick"):
        matches = len(given["field"].of_month(pending.month))
        require(matches == 2, f"a pick takes two matches, and the field has {matches} for {pending}")


def _layout_of(given: Mapping[str, Any], rules: Rules) -> Layout:
    """The position as it is given. Calls that are left out count as none, until the history is taken back."""
    seat = given["seat"]

    def by_seat(mine: Any, theirs: Any) -> list[Any]:
        return [theirs, mine] if seat else [mine, theirs]

    def both(name: str, default: object = None) -> list[Any]:
        return by_seat(given.get(name, default), given.get(f"opponent_{name}", default))

    return Layout(
        names=by_seat("the player", "the opponent"),
        hands=by_seat(given["hand"], given["opponent_shown"]),
        hand_sizes=by_seat(len(given["hand"]), given.get("opponent_hand_size")),
        shown=both("shown"),
        field=given["field"],
        piles=both("pile"),
        calls=both("calls", 0),
        called_on=both("called_on"),
        score=both("score", rules.start_points),
        month=given["month"],
        dealers=[seat ^ (not given["is_dealer"])] if "is_dealer" in given else [seat, 1 - seat],
        player=seat ^ given["is_waiting"],
        turn=given.get("turn"),
        phase=STOP_OR_CALL if given["phase"] == "stop-or-call" else PLAY,
    )


def _taken_back(now: Layout, moves: Sequence[Move], phase: str) -> Layout:
    """The round as it stood before `moves`."""
    hands, sizes, shown, piles, calls, called_on = (
        list[Any](each) for each in (now.hands, now.hand_sizes, now.shown, now.piles, now.calls, now.called_on)
    )
    field, passes, has_passed = now.field, 0, phase in _BETWEEN_TURNS
    for move in reversed(moves):
        passes, has_passed = passes + has_passed, move.phase == PLAY
        seat, card = now.player ^ passes & 1, Cards(CARDS[move.code : move.code + 1])
        if move.captures:
            piles[seat] -= move.captures | card
        field = (field | move.captures) - card
        if move.phase == PLAY:
            hands[seat] |= card
        elif move.phase == DRAW:  # it may have been kept
            hands[seat], shown[seat] = hands[seat] - card, shown[seat] - card
        elif move.code == KOIKOI:
            calls[seat], called_on[seat] = max(calls[seat] - 1, 0), None
        if sizes[seat] is not None:
            sizes[seat] += (move.phase == PLAY) - (move.code == KEEP)
    places = {"the field": field}
    for name, hand, pile in zip(now.names, hands, piles, strict=True):
        places |= {f"{name}'s hand": hand, f"{name}'s pile": pile}
    require_distinct(places, "before the history, ")
    return replace(
        now,
        hands=hands,
        hand_sizes=sizes,
        shown=shown,
        field=field,
        piles=piles,
        calls=calls,
        called_on=called_on,
        player=now.player ^ passes & 1,
        turn=None if now.turn is None else now.turn - passes,
        phase=moves[0].phase if moves else now.phase,
    )


def _replay(view: State, moves: Sequence[Move], rules: Options) -> int:
    """Make the moves. Returns the actions that are then legal."""
    legal = _apply(view, -1, rules)
    for move in moves:
        require(view.phase == move.phase and legal >> move.code & 1, f"the rules do not allow {move} at that point")
        legal = _apply(view, move.code, rules)
        if view.phase in (PICK_FOR_PLAYED, PICK_FOR_DRAWN) and legal & move.captures.bits:
            legal = _apply(view, (legal & move.captures.bits).bit_length() - 1, rules)
    return legal


@entry
def _apply(view: State, action: int, rules: Options) -> int:
    """Make an action, unless it is negative. Returns the next legal ones."""
    if action >= 0:
        apply(view, action, rules)
    return legal_actions(view, rules)


def _check_result(given: Mapping[str, Any], found: Mapping[str, Any], moves: Sequence[Move]) -> None:
    source = f"after {moves[-1]}" if moves else "with these cards"
    for name in sorted(given, key=lambda name: name != "phase"):
        stated, right = (str(each[name]) or "empty" for each in (given, found))
        require(stated == right, f"{source}, {name.replace('_', '-')} is {right}, not {stated}")


def _check_hidden_cards(view: State, opponent: int, rules: Options) -> None:
    """Require that some hand fits the view, since a search samples hands until it finds one."""
    spent, number = int(view.spent[opponent]), hidden_count(view, opponent)
    by_letter = sorted(cards_of(int(may_hold(view, opponent, rules))), key=lambda card: card.index % 4)  # seldom lucky
    unseen = [1 << card.index for card in by_letter if not prevents_play(spent | 1 << card.index, rules)]
    fits = view.ending or any(not prevents_play(spent | sum(hand), rules) for hand in combinations(unseen, number))
    require(fits, f"no {number} of the unseen cards can be the opponent's hand after this history")
