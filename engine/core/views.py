"""What a player may see, and worlds that fit it."""

from koikoi.engine.core.chance import pick_several, random_word
from koikoi.engine.core.dealing import prevents_play
from koikoi.engine.core.deck import months_of
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import State
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import kernel
from koikoi.engine.machine.records import assign
from koikoi.engine.machine.vectors import where


@kernel
def unseen_by(state: State, seat: int) -> int:
    """The stock and the opponent's hidden cards. It is the same in a state and in that seat's view of it."""
    return int(state.stock | (state.hand[1 - seat] & ~state.shown[1 - seat]))


@kernel
def observe(view: State, state: State, seat: int) -> None:
    """Fill `view` with what a seat knows of `state`."""
    assign(view, state)
    view.stock = unseen_by(state, seat)
    view.hand[1 - seat] = state.shown[1 - seat]


@kernel
def may_hold(view: State, opponent: int, rules: Options) -> int:
    """The unseen cards that can be in the opponent's hand."""
    # Under forced_match, a play that captured nothing proves that the hand had no month of the field.
    return view.stock & ~where(rules.forced_match, months_of(view.passed[opponent]), 0)


@kernel
def hidden_count(view: State, opponent: int) -> int:
    return int(view.hand_size[opponent] - count(view.shown[opponent]))


@kernel
def sample_hidden(view: State, opponent: int, key: int, rules: Options) -> int:
    """The opponent's hidden cards, drawn evenly from all that fit a view."""
    candidates, number = may_hold(view, opponent, rules), hidden_count(view, opponent)
    attempt = 0
    while True:
        hidden = pick_several(candidates, number, random_word(key, attempt))
        if not prevents_play(hidden | view.spent[opponent], rules):
            return hidden
        attempt += 1


@kernel
def determinize(world: State, view: State, opponent: int, hidden: int) -> None:
    """Fill `world` with the state in which the opponent holds `hidden`."""
    assign(world, view)
    world.hand[opponent] |= hidden
    world.stock ^= hidden
