"""Deals. A key fixes a round's cards and the order of its stock, whatever the players do."""

from koikoi.engine.core.chance import pick, pick_several, random_word
from koikoi.engine.core.deck import DECK, has_triple, has_whole_month
from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import field_multiplier, has_four_pairs, lucky_points
from koikoi.engine.core.state import LUCKY, NOBODY, OVER, State
from koikoi.engine.core.turn import HAND_SIZE
from koikoi.engine.machine.bits import count, first_index
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import clear


@kernel
def is_void_field(field: int, rules: Options) -> bool:
    void = has_whole_month(field) | (has_four_pairs(field) & rules.redeal_field_pairs)
    return void | has_triple(field) if rules.redeal_field_triple else void


@kernel
def is_void_hand(hand: int, rules: Options) -> bool:
    void = has_whole_month(hand) & rules.redeal_teshi
    return void | has_four_pairs(hand) if rules.redeal_kuttsuki else void


@kernel
def is_lucky_field(field: int, rules: Options) -> bool:
    return (rules.lucky_field > 0) & is_void_field(field, rules)


@kernel
def is_void_deal(first: int, second: int, field: int, rules: Options) -> bool:
    """Whether the cards are dealt again. A lucky field stands, whatever the hands."""
    void = is_void_field(field, rules) | is_void_hand(first, rules) | is_void_hand(second, rules)
    return void ^ is_void_field(field, rules) if rules.lucky_field > 0 else void


@kernel
def prevents_play(dealt_hand: int, rules: Options) -> bool:
    """Whether a hand would have been dealt again, or ended the round at once."""
    return is_void_hand(dealt_hand, rules) | (lucky_points(dealt_hand, rules) > 0)


@kernel
def deal_cards(key: int, rules: Options) -> tuple[int, int, int]:
    """The hands of seats 0 and 1, and the field."""
    attempt = 3
    while True:
        field = pick_several(DECK, HAND_SIZE, random_word(key, attempt))
        first = pick_several(DECK ^ field, HAND_SIZE, random_word(key, attempt + 1))
        second = pick_several(DECK ^ field ^ first, HAND_SIZE, random_word(key, attempt + 2))
        if not is_void_deal(first, second, field, rules):
            return first, second, field
        attempt += 3


@kernel
def top_of_stock(stock: int, turn: int, key: int) -> int:
    """The card that the deal `key` turns up in a turn."""
    return first_index(pick(stock, random_word(random_word(key, 0), turn)))


@routine
def lay_out(state: State, first: int, second: int, field: int, month: int, dealer: int, rules: Options) -> None:
    """Start a round from dealt cards, keeping the match's score. A lucky field or hand ends it at once."""
    score = (state.score[0], state.score[1])
    clear(state)
    state.field = state.dealt_field = field
    state.stock = DECK ^ field ^ first ^ second
    state.month, state.dealer, state.player, state.winner = month, dealer, dealer, NOBODY
    state.multiplier = field_multiplier(field, rules)
    for seat, hand in enumerate((first, second)):
        state.hand[seat], state.hand_size[seat], state.score[seat] = hand, count(hand), score[seat]
    if is_lucky_field(field, rules):
        state.phase, state.ending, state.winner, state.points[dealer] = OVER, LUCKY, dealer, rules.lucky_field
        return
    for seat, hand in enumerate((first, second)):
        state.points[seat] = lucky_points(hand, rules)
        if state.points[seat] > 0:
            state.winner = NOBODY if state.ending == LUCKY else seat
            state.phase, state.ending, state.shown[seat] = OVER, LUCKY, hand


@routine
def deal(state: State, key: int, month: int, dealer: int, rules: Options) -> None:
    first, second, field = deal_cards(key, rules)
    lay_out(state, first, second, field, month, dealer, rules)
