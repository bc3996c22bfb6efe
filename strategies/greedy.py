"""`greedy`: the zero of every strength figure, and so fixed for good."""

from koikoi.engine.core import deck
from koikoi.engine.core.chance import Stream
from koikoi.engine.core.options import Options
from koikoi.engine.core.state import KEEP_OR_LEAVE, LEAVE, PLAY, STOP, STOP_OR_CALL, State
from koikoi.engine.core.turn import matches_of
from koikoi.engine.machine.bits import first_index, lowest
from koikoi.engine.machine.jit import entry, kernel
from koikoi.engine.machine.vectors import where
from koikoi.engine.policy import NoSettings, Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy

_SET_CARDS = deck.BOAR_DEER_BUTTERFLIES | deck.POETRY_RIBBONS | deck.BLUE_RIBBONS
_BELOW_ANY_VALUE = -99


@kernel
def best_worth(cards: int) -> int:
    """The worth of the most valuable of `cards`, which must not be empty."""
    worth = where((cards & ~deck.PLAINS) != 0, 2, 1)
    worth = where((cards & _SET_CARDS) != 0, 4, worth)
    worth = where((cards & deck.DRY_BRIGHTS) != 0, 6, worth)
    worth = where((cards & (deck.CURTAIN | deck.MOON)) != 0, 10, worth)
    return where((cards & deck.CUP) != 0, 14, worth)


@kernel
def _best_card(cards: int, field: int) -> int:
    best, best_value = 0, _BELOW_ANY_VALUE
    while cards:
        card = lowest(cards)
        matches, worth = matches_of(card, field), best_worth(card)
        value = where(matches != 0, worth + best_worth(matches), -worth)
        better = value > best_value
        best, best_value, cards = where(better, card, best), where(better, value, best_value), cards ^ card
    return best


@kernel
def best_match(matches: int) -> int:
    first = lowest(matches)
    return where(best_worth(matches ^ first) > best_worth(first), matches ^ first, first)


@entry
def choose_greedily(view: State, legal: int, rules: Options, stream: Stream, settings: NoSettings) -> int:
    if view.phase == PLAY:
        return first_index(_best_card(legal, view.field))
    if view.phase == STOP_OR_CALL:
        return STOP
    return LEAVE if view.phase == KEEP_OR_LEAVE else first_index(best_match(legal))


GREEDY = Policy(choose_greedily, cheap=True)


class Greedy(CompiledStrategy):
    """Captures the most valuable cards that it can, and always stops."""

    def policy(self, rules: Rules) -> Policy:
        return GREEDY
