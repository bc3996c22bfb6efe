"""Positions typed in by card name, and why one cannot be."""

from collections.abc import Sequence
from typing import TypeVar, cast

from koikoi.engine.cards import Cards
from koikoi.engine.core.dealing import is_lucky_field, is_void_deal, is_void_field, prevents_play
from koikoi.engine.core.deck import has_whole_month, month_cards
from koikoi.engine.core.entries import lay_out_state
from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import yaku_total
from koikoi.engine.core.state import State
from koikoi.engine.core.turn import HAND_SIZE, STOCK_SIZE
from koikoi.engine.errors import InputError, check_range, quoted
from koikoi.engine.machine.records import Array, clone, new

T = TypeVar("T")

_MAX_TOTAL = 100_000


def by_seat(name: str, values: Sequence[T]) -> tuple[T, T]:
    if isinstance(values, str) or not isinstance(values, Sequence) or len(values) != 2:
        raise InputError(f"{name} must be a pair, one for each seat, not {quoted(values)}")
    return values[0], values[1]


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise InputError(f"impossible position: {reason}")


def require_distinct(places: dict[str, Cards]) -> None:
    seen: dict[object, str] = {}
    for place, cards in places.items():
        for card in cards:
            _require(seen.setdefault(card, place) == place, f"{card} is in {seen[card]} and in {place}")


def build_state(
    hands: Sequence[Cards],
    field: Cards,
    piles: Sequence[Cards],
    *,
    month: int,
    dealer: int,
    player: int | None,
    calls: Sequence[int],
    called_on: Sequence[int] | None,
    score: Sequence[int],
    rules: Options,
) -> State:
    """The state at the start of a turn. Cards in no other place are in the stock."""
    sizes = [len(hand) for hand in hands]
    _require(max(sizes) <= HAND_SIZE, f"a hand has at most {HAND_SIZE} cards, not {max(sizes)}")
    as_dealt = [*sizes, len(field)] == [HAND_SIZE] * 3 and not any(piles) and player in (None, dealer)
    if not (as_dealt and is_lucky_field(field.bits, rules)):
        _require(not has_whole_month(field.bits), "the field never has all four cards of a month")
        rules = clone(rules)
        cast(Array, rules)["lucky_field"] = 0  # a field that comes about in play is not lucky
    state = new(State)
    state.score = score
    lay_out_state(state, hands[0].bits, hands[1].bits, field.bits, month, dealer, rules)
    state.stock = state.stock & ~piles[0].bits & ~piles[1].bits
    state.pile, state.calls = [pile.bits for pile in piles], calls
    if player is None:
        player = dealer if sizes[dealer] >= sizes[1 - dealer] else 1 - dealer
    turn = 2 * HAND_SIZE - sum(sizes)
    if rules.blind_match:  # kept cards hide how many turns were played: take the fewest that fit
        turn = max(2 * (HAND_SIZE - sizes[dealer]) - 1, 2 * (HAND_SIZE - sizes[1 - dealer]))
        turn = max(turn, STOCK_SIZE - state.stock.bit_count())
        turn += (turn + player + dealer) % 2
    else:
        fits = sizes[1 - dealer] - sizes[dealer] == (player != dealer)
        _require(
            fits, f"the dealer (seat {dealer}) moves first, so seat {player} cannot be to move with hands of {sizes}"
        )
    state.player, state.turn = player, turn
    _require(sizes[player], f"seat {player} is to move, but has no card")
    _require(state.stock.bit_count() >= STOCK_SIZE - turn > 0, "too few cards are left for the stock")
    if turn == 0 and not any(piles):
        void = "this field" if is_void_field(field.bits, rules) else "such a hand"
        _require(not is_void_deal(hands[0].bits, hands[1].bits, field.bits, rules), f"{void} would be dealt again")
    else:
        _require(not any(prevents_play(hand.bits, rules) for hand in hands), "a lucky hand is never played")
    _settle_calls(state, called_on, rules)
    return state


def _settle_calls(state: State, called_on: Sequence[int] | None, rules: Options) -> None:
    month = month_cards(int(state.month))  # in Python, the shift of a 32-bit field would overflow
    unspoilt = clone(rules)
    unspoilt.patterns["void_with"] = 0
    for seat in range(2):
        pile, calls = int(state.pile[seat]), int(state.calls[seat])
        total = banked = yaku_total(pile, month, calls, rules)
        if called_on is not None:
            banked = check_range(f"called_on[{seat}]", called_on[seat], total, _MAX_TOTAL if calls else total)
        elif calls and not total:  # the yaku that it called on may have been voided since
            banked = yaku_total(pile, month, calls, unspoilt)
        _require(banked or not calls, f"seat {seat} has called koi-koi, but has no yaku")
        _require(calls or not total, f"seat {seat} has a yaku, so it must have called (calls=)")
        state.banked[seat] = banked
    used = sum(state.calls) if rules.koikoi_shared else max(state.calls)
    _require(used <= rules.koikoi_limit, "there are more calls than koikoi_limit allows")
