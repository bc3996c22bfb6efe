"""The compiled calls behind `Round`, `Match` and `Observation`. States and rules come as bytes, which is fastest."""

from functools import lru_cache

from koikoi.engine.core.dealing import deal, lay_out, top_of_stock
from koikoi.engine.core.moves import apply, legal_actions, stop_points, total_of
from koikoi.engine.core.options import Options, RuleOptions, options_of
from koikoi.engine.core.state import DRAW, OVER, State
from koikoi.engine.core.succession import ends_match, next_dealer, score_after
from koikoi.engine.core.views import observe
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.records import overlay, to_bytes

state_in, options_in = overlay(State), overlay(Options)


@lru_cache(maxsize=256)
def packed_options(rules: RuleOptions) -> bytes:
    return to_bytes(options_of(rules))


@kernel
def _decision(state: State, rules: Options) -> tuple[int, int]:
    return int(state.phase), 0 if state.phase == OVER else legal_actions(state, rules)


@kernel
def stop_value(state: State, seat: int, rules: Options) -> int:
    """What stopping on a seat's present yaku pays; 0 if it has none."""
    total = total_of(state, seat, rules)
    return stop_points(state, seat, total, rules) if total else 0


@entry
def deal_state(packed: bytearray, key: int, month: int, dealer: int, score: tuple[int, int], rules: bytes) -> None:
    state = state_in(packed)
    state.score[0], state.score[1] = score
    deal(state, key, month, dealer, options_in(rules))


@entry
def lay_out_state(state: State, first: int, second: int, field: int, month: int, dealer: int, rules: Options) -> None:
    lay_out(state, first, second, field, month, dealer, rules)


@entry
def stock_order(stock: int, key: int) -> list[int]:
    order = []
    for turn in range(count(stock)):
        order.append(top_of_stock(stock, turn, key))
        stock ^= 1 << order[-1]
    return order


@entry
def decision_in(state: bytes, rules: bytes) -> tuple[int, int]:
    """The phase, and the legal actions as a bit set."""
    return _decision(state_in(state), options_in(rules))


@entry
def apply_in(packed: bytearray, action: int, order: bytes, rules: bytes) -> tuple[int, int]:
    """Make a legal action, and any draw that is then due from the stock's `order`. Returns the next decision."""
    state, options = state_in(packed), options_in(rules)
    apply(state, action, options)
    if state.phase == DRAW:
        apply(state, order[len(order) - count(state.stock)] & 63, options)
    return _decision(state, options)


@entry
def observe_state(view: bytearray, state: bytes, seat: int) -> None:
    observe(state_in(view), state_in(state), seat)


@entry
def stop_value_in(state: bytes, seat: int, rules: bytes) -> int:
    return stop_value(state_in(state), seat, options_in(rules))


@entry
def after_round(packed: bytes, rules: bytes) -> tuple[tuple[int, int], int, bool]:
    """The match's score, the next dealer, and whether the match is over."""
    state, options = state_in(packed), options_in(rules)
    score = score_after(state, 0, options), score_after(state, 1, options)
    return score, next_dealer(state, options), ends_match(state, options)
