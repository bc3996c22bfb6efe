"""The compiled calls behind `Round` and `Match`."""

from koikoi.engine.core.dealing import deal, lay_out, top_of_stock
from koikoi.engine.core.moves import apply
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import DRAW, State
from koikoi.engine.core.views import observe
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import entry


@entry
def deal_state(state: State, key: int, month: int, dealer: int, rules: Options) -> None:
    deal(state, key, month, dealer, rules)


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
def apply_and_draw(state: State, action: int, top: int, rules: Options) -> None:
    """Make a legal action, then turn up the card `top` if a draw is due."""
    apply(state, action, rules)
    if state.phase == DRAW:
        apply(state, top, rules)


@entry
def observe_state(view: State, state: State, seat: int) -> None:
    observe(view, state, seat)
