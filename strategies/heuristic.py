"""`heuristic`: it weighs both players' chances of each yaku, from where every card lies, with no search."""

import math
from numbers import Real
from typing import Annotated

from koikoi.engine.core.chance import Stream
from koikoi.engine.core.counting import shortfall
from koikoi.engine.core.deck import DECK, has, month_cards, months_of
from koikoi.engine.core.definitions import ANY_MONTH, ROUNDS_MONTH, SANKO
from koikoi.engine.core.moves import apply, legal_actions, stop_points, total_of
from koikoi.engine.core.options import Options, plain_options
from koikoi.engine.core.scoring import call_factor, yaku_total
from koikoi.engine.core.state import KOIKOI, PICK_FOR_PLAYED, STOP, STOP_OR_CALL, State
from koikoi.engine.errors import InputError, quoted
from koikoi.engine.machine.bits import count, first_index, lowest
from koikoi.engine.machine.jit import entry, kernel, routine
from koikoi.engine.machine.records import Array, Record, clone, new, scratch
from koikoi.engine.machine.vectors import lane_bits, load, store, where
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy

# The figures below were tuned by self-play. The first two give the chance, early in a round, of capturing a card that
# is: in a pair of hand and field that only the player can take; in such a pair that the opponent may spoil; in the
# hand with no match; elsewhere on the field; unseen.
_OWN_CHANCES = (0.7, 0.45, 0.5, 0.2, 0.22)
_OPPONENT_CHANCES = (0.0, 0.2, 0.05, 0.9, 0.27)
_FULL_CHANCE_CARDS, _LAST_DRAW = 6.6, 1.4  # chances shrink with the hand, but a draw can still capture
_OTHER_YAKU_CHANCE = 0.4  # a guess, for a yaku that needs another
_PLACES = 6
_LANES = 8  # the rest stand for the cards that are in none of the places
_HEAVIEST = 100


class Weights(Record):
    caution: float  # the weight of the opponent's prospects against one's own
    shortfall: float  # how much a count yaku needs its expected cards to exceed the missing ones
    brights_bonus: float  # sanko can grow into shiko
    winning_bonus: float  # any yaku also ends the opponent's round and keeps the deal
    stopping_bonus: float  # the same, for a yaku in hand
    call_gain: float  # after a call, points are doubled both ways
    call_loss: float
    call_race: float  # and the opponent moves first
    max_risk: float  # of the opponent's next turn, for a call among yaku that are not the built-in ones


class Outlook(Record):
    """One side's cards by place, with its chance of capturing a card from each. Place 0 is its pile."""

    cards: Annotated[Array, "i8", _LANES]
    chances: Annotated[Array, "f8", _LANES]


_scratch_outlook = scratch(Outlook)


@kernel
def _expected(outlook: Outlook, cards: int) -> float:
    total = 0.0
    for place in range(_PLACES):
        total += outlook.chances[place] * count(cards & outlook.cards[place])
    return total


@kernel
def _chance_of_all(outlook: Outlook, cards: int) -> float:
    """The chance to complete a set; 0 if it is complete, since it then counts in the total."""
    chance = where(has(outlook.cards[0], cards), 0.0, 1.0)
    while cards:
        place = first_index(lane_bits((load(outlook.cards) & lowest(cards)) != 0, 0))
        chance, cards = chance * outlook.chances[place], cards & (cards - 1)
    return chance


@kernel
def _chance_of_more(outlook: Outlook, cards: int, needed: int, weights: Weights) -> float:
    """A smooth guess at the chance of reaching `needed` of `cards`, or of one more beyond that."""
    held = count(cards & outlook.cards[0])
    coming, lacking = _expected(outlook, cards) - held, max(shortfall(outlook.cards[0], 0, cards, needed)[0], 1)
    ratio = (coming / lacking) ** 2
    return ratio / (ratio + weights.shortfall) if ratio else 0.0


@kernel
def _chance_of_yaku(outlook: Outlook, index: int, month: int, rules: Options, weights: Weights) -> float:
    pattern, pile = rules.patterns[index], outlook.cards[0]
    if pile & pattern.void_with:
        return 0.0
    if pattern.required:
        return _chance_of_all(outlook, pattern.required)
    if pattern.takes == ROUNDS_MONTH:
        return _chance_of_all(outlook, month_cards(month))
    if pattern.takes == ANY_MONTH:
        none = 1.0
        for each in range(1, 13):
            none *= 1 - _chance_of_all(outlook, month_cards(each))
        return 1 - none
    if index == SANKO:
        return _chance_of_more(outlook, pattern.pool, pattern.needs, weights) * weights.brights_bonus
    can_rise = pattern.extras or count(pile & pattern.pool) < pattern.needs
    return _chance_of_more(outlook, pattern.pool, pattern.needs, weights) if can_rise else 0.0


@routine
def _prospects(outlook: Outlook, month: int, rules: Options, weights: Weights) -> tuple[float, float]:
    """The points that a side may expect from yaku that it lacks, and its chance of making any."""
    expected, none = 0.0, 1.0
    for target in range(rules.target_count):
        index = rules.targets[target]
        chance = _chance_of_yaku(outlook, index, month, rules, weights)
        if not rules.independent_yaku >> index & 1:
            chance *= _OTHER_YAKU_CHANCE
        expected += chance * (rules.yaku[index] + weights.winning_bonus)
        none *= 1 - chance
    return expected, 1 - none


@routine
def _both_prospects(
    view: State, seat: int, rules: Options, weights: Weights
) -> tuple[tuple[float, float], tuple[float, float]]:
    """`_prospects` for a seat and for its opponent."""
    hand, field, unseen = view.hand[seat], view.field, view.stock | view.shown[1 - seat]
    takeable, contested = field & months_of(hand), months_of(unseen)
    paired = takeable | hand & months_of(field)
    places = (paired & ~contested, paired & contested, hand & ~paired, field & ~takeable, unseen)
    outlook = _scratch_outlook()
    store(DECK, outlook.cards)
    outlook.chances[0], outlook.chances[_PLACES] = 1.0, 0.0
    for place in range(1, _PLACES):
        outlook.cards[place] = places[place - 1]

    outlook.cards[0], time = view.pile[seat], min((view.hand_size[seat] + _LAST_DRAW) / _FULL_CHANCE_CARDS, 1.0)
    for place in range(1, _PLACES):
        outlook.chances[place] = _OWN_CHANCES[place - 1] * time
    mine = _prospects(outlook, view.month, rules, weights)
    outlook.cards[0], time = view.pile[1 - seat], min((view.hand_size[1 - seat] + _LAST_DRAW) / _FULL_CHANCE_CARDS, 1.0)
    for place in range(1, _PLACES):
        outlook.chances[place] = _OPPONENT_CHANCES[place - 1] * time
    return mine, _prospects(outlook, view.month, rules, weights)


@routine
def _position_value(view: State, seat: int, rules: Options, weights: Weights) -> float:
    (mine, _), (theirs, _) = _both_prospects(view, seat, rules, weights)
    total = total_of(view, seat, rules)
    rise = total - view.banked[seat]  # below 0 if a yaku was voided
    in_hand = (
        stop_points(view, seat, total, rules) / view.multiplier + weights.stopping_bonus if rise > 0 else float(rise)
    )
    return in_hand + mine - weights.caution * theirs


@routine
def _chance_of_losing_next_turn(view: State, seat: int, rules: Options) -> float:
    """The chance that a card in the opponent's hand, or its draw, takes a card that gives it a stop."""
    other, outs = 1 - seat, 0
    hidden = view.stock | view.shown[other]
    for card in range(48):
        matches = view.field & months_of(hidden & 1 << card)
        if matches:
            pile = view.pile[other] | 1 << card | matches
            outs += yaku_total(pile, month_cards(view.month), view.calls[other], rules) > view.banked[other]
    return 1 - (1 - outs / count(hidden)) ** int(view.hand_size[other] + 1)


@kernel
def _should_call(view: State, seat: int, rules: Options, weights: Weights) -> bool:
    # The weights were tuned for the built-in shapes. Other yaku may be so easy that a call is lost at once.
    if not rules.standard_yaku and _chance_of_losing_next_turn(view, seat, rules) > weights.max_risk:
        return False
    (gain, chance), (loss, risk) = _both_prospects(view, seat, rules, weights)
    now = stop_points(view, seat, total_of(view, seat, rules), rules) / view.multiplier
    calls, theirs = view.calls[seat], view.calls[1 - seat]
    kept = chance * (1 - weights.call_race * risk) * now / call_factor(calls, theirs, rules)
    won = (kept + weights.call_gain * gain) * call_factor(calls + 1, theirs, rules)
    return won - weights.call_loss * loss * call_factor(theirs, calls + 1, rules) > now


@kernel
def _action_value(view: State, action: int, rules: Options, weights: Weights) -> float:
    after = clone(view)
    apply(after, action, rules)
    if after.phase != PICK_FOR_PLAYED:
        return _position_value(after, view.player, rules, weights)
    best, picks = -math.inf, legal_actions(after, rules)
    while picks:
        picked = clone(after)
        apply(picked, first_index(picks), rules)
        best = max(best, _position_value(picked, view.player, rules, weights))
        picks &= picks - 1
    return best


@entry
def choose_by_prospects(view: State, legal: int, rules: Options, stream: Stream, weights: Weights) -> int:
    if view.phase == STOP_OR_CALL:
        return KOIKOI if _should_call(view, view.player, rules, weights) else STOP
    best, best_value = first_index(legal), -math.inf
    while legal:
        value = _action_value(view, first_index(legal), rules, weights)
        if value > best_value:
            best, best_value = first_index(legal), value
        legal &= legal - 1
    return best


class Heuristic(CompiledStrategy):
    """Weighs its own and the opponent's chances of each yaku, the unseen cards, and the risk of a call."""

    version = 2

    def plays_as(self, version: str, rules: Rules) -> bool:
        return super().plays_as(version, rules) or (version == "1" and plain_options(rules).standard_yaku)

    def __init__(
        self,
        caution: float = 3.0,
        shortfall: float = 1.5,
        brights_bonus: float = 1.25,
        winning_bonus: float = 2.0,
        stopping_bonus: float = 1.5,
        call_gain: float = 1.7,
        call_loss: float = 1.45,
        call_race: float = 0.4,
        max_risk: float = 0.2,
    ) -> None:
        values = caution, shortfall, brights_bonus, winning_bonus, stopping_bonus, call_gain, call_loss, call_race
        self._weights = dict(zip(Weights.__annotations__, (*values, max_risk), strict=True))
        for name, value in self._weights.items():
            if not (isinstance(value, Real) and 0 <= float(value) <= _HEAVIEST):
                raise InputError(f"{name} must be a number from 0 to {_HEAVIEST}, not {quoted(value)}")

    def policy(self, rules: Rules) -> Policy:
        weights = new(Weights)
        for name, value in self._weights.items():
            setattr(weights, name, value)
        return Policy(choose_by_prospects, weights)


HEURISTIC_PLAYOUTS = Heuristic(max_risk=1).policy(Rules())
"""As the searches play worlds out. Their versions depend on it."""
