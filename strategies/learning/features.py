"""What the network sees: planes of 64 on-or-off inputs, made only from what one seat may know.

    bits 63 .. 48           bits 47 .. 0
    one choice among 16     a set of cards, or three more choices

Changing anything here changes what stored weights mean, and so needs a new weights format.
"""

from typing import Annotated

from koikoi.engine.core import deck
from koikoi.engine.core.deck import month_cards, months_of, paired_months
from koikoi.engine.core.moves import total_of
from koikoi.engine.core.options import CUP_BOTH, HANAMI_ZAKE, NEVER, TSUKIFUDA, TSUKIMI_ZAKE, Options
from koikoi.engine.core.state import DRAW, State
from koikoi.engine.core.views import unseen_by
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.engine.machine.vectors import where
from koikoi.strategies.learning.threats import outs, wanted_by

PLANES = 25
INPUTS = 64 * PLANES
_BLOCKED = 15


class Inputs(Record):
    planes: Annotated[Array, "i8", PLANES]


scratch_inputs = scratch(Inputs)


@kernel
def _choice(value: int, slot: int) -> int:
    return 1 << (min(value, 15) + 16 * slot)


@kernel
def _choices(first: int, second: int, third: int, fourth: int) -> int:
    return _choice(first, 0) | _choice(second, 1) | _choice(third, 2) | _choice(fourth, 3)


@kernel
def _two_counts(first: int, second: int) -> int:
    return min(count(first), 3) + 4 * min(count(second), 3)


@kernel
def _race(cards: int, spare: int, pile: int, near: int, opponent_pile: int) -> int:
    """One choice for how a pile stands toward a set: so many held and so many near, or blocked."""
    held = count(pile & cards)
    standing = (held * (11 - held) >> 1) + count(near & cards)  # numbers the 15 pairs that sum to at most 4
    return _choice(where(count(opponent_pile & cards) > spare, _BLOCKED, standing), 3)


@kernel
def _counts(cards: int, mine: int, near: int, theirs: int, exposed: int) -> int:
    return _choices(
        count(cards & mine), count(cards & (mine | near)), count(cards & theirs), count(cards & (theirs | exposed))
    )


@kernel
def _rules_plane(rules: Options) -> int:
    """The ways in which the rules differ from classic, for weights that serve several rule sets."""
    differences = (
        rules.blind_match,
        rules.forced_match,
        rules.koikoi_limit == 0,
        rules.koikoi_limit > 1,
        rules.koikoi_shared,
        rules.koikoi_bonus,
        rules.double_from < 8,
        rules.double_from == NEVER,
        not rules.double_after_koikoi,
        rules.oya_ken > 2,
        rules.sake_cup != CUP_BOTH,
        not rules.stack_counts,
        not rules.set_extras,
        rules.yaku[HANAMI_ZAKE] == 0,
        rules.yaku[HANAMI_ZAKE] < 4,
        rules.yaku[TSUKIMI_ZAKE] == 0,
        rules.yaku[TSUKIMI_ZAKE] < 4,
        rules.yaku[TSUKIFUDA] == 0,
    )
    plane = 0
    for index, differs in enumerate(differences):
        plane |= differs << index
    return plane


@kernel
def _encode_cards(planes: Array, state: State, seat: int) -> None:
    """Planes 0 to 16: the cards by place, and the race for each yaku."""
    other = seat ^ 1
    hand, field, unseen = state.hand[seat], state.field, unseen_by(state, seat)
    mine, theirs, shown = state.pile[seat], state.pile[other], state.shown[other]
    my_months, field_months, open_months = months_of(hand), months_of(field), months_of(unseen | shown)
    near, exposed = hand | (field & my_months), field & open_months
    card_sets = (
        hand,
        field,
        mine,
        theirs,
        field & my_months,
        hand & field_months,
        unseen & field_months,
        unseen & my_months,
        near & ~open_months,  # safe: nobody else can take them
        exposed | shown,
        unseen & months_of(state.passed[other]),
        field & state.overlooked[other],
        unseen & months_of(state.spent[other]),
        hand & months_of(paired_months(hand)),
    )
    sets = (
        (deck.DRY_BRIGHTS, 1),
        (deck.POETRY_RIBBONS, 0),
        (deck.BLUE_RIBBONS, 0),
        (deck.BOAR_DEER_BUTTERFLIES, 0),
        (deck.CURTAIN | deck.CUP, 0),
        (deck.MOON | deck.CUP, 0),
        (month_cards(state.month), 0),
    )
    for index in range(7):
        cards, spare = sets[index]
        planes[2 * index] = card_sets[2 * index] | _race(cards, spare, mine, near, theirs)
        planes[2 * index + 1] = card_sets[2 * index + 1] | _race(cards, spare, theirs, exposed | shown, mine)
    planes[14] = _counts(deck.ANIMALS, mine, near, theirs, exposed)
    planes[15] = _counts(deck.RIBBONS, mine, near, theirs, exposed)
    planes[16] = _counts(deck.PLAINS | deck.CUP, mine, near, theirs, exposed)


@kernel
def _encode_situation(planes: Array, state: State, seat: int, rules: Options) -> None:
    """Planes 17 to 19: the stage of the round, and who can take what."""
    other, hand, field, month = seat ^ 1, state.hand[seat], state.field, month_cards(state.month)
    total, field_months = total_of(state, seat, rules), months_of(field)
    stage = (state.phase == DRAW) + 2 * (state.dealer == seat) + 4 * (total > state.banked[seat])
    calls = min(state.calls[seat], 3) + 4 * min(state.calls[other], 3)
    planes[17] = _choices(stage + 8 * (state.player == seat), calls, total, state.banked[other])
    planes[18] = _choices(state.hand_size[seat], state.hand_size[other], state.turn >> 1, count(hand & field_months))
    planes[19] = _choices(
        _two_counts(field & month, hand & month),
        count(hand & month) + 5 * (month & (state.pile[0] | state.pile[1]) != 0),
        count(field_months) >> 2,
        count(unseen_by(state, seat) & field_months & ~months_of(state.passed[other])),
    )


@kernel
def _encode_threats(planes: Array, state: State, seat: int, rules: Options) -> None:
    """Planes 20 to 23: the cards with which either side could make a yaku in its next turn."""
    other, hand, field, month = seat ^ 1, state.hand[seat], state.field, month_cards(state.month)
    unseen, shown, my_months = unseen_by(state, seat), state.shown[other], months_of(hand)
    my_large, my_any = wanted_by(state.pile[seat], month, rules)
    their_large, their_any = wanted_by(state.pile[other], month, rules)

    threats, large = outs(their_any, field) & (unseen | shown), outs(their_large, field) & (unseen | shown)
    likely = ~months_of(state.passed[other]) | shown
    planes[20] = _choices(count(threats), count(large), count(threats & likely), count(large & likely))
    chances, large, safe = outs(my_any, field), outs(my_large, field), hand & ~months_of(unseen | shown)
    planes[21] = _choices(
        count(chances & unseen),
        count(large & unseen),
        _two_counts(chances & hand, chances & safe),
        _two_counts(large & hand, large & safe),
    )
    coming = my_large & unseen
    planes[22] = (my_large & (hand | field)) | _choice(count(coming) + 4 * min(count(coming & my_months), 3), 3)
    planes[23] = (their_large & (hand | field)) | _choice(count(their_large & unseen), 3)


@routine
def encode(inputs: Inputs, state: State, seat: int, setting: int, rules: Options) -> None:
    """`setting` is the plane that stays the same all round: the rules and the state of the match."""
    _encode_cards(inputs.planes, state, seat)
    _encode_situation(inputs.planes, state, seat, rules)
    _encode_threats(inputs.planes, state, seat, rules)
    inputs.planes[24] = setting


@kernel
def setting_plane(winning_chance: float, months_left: int, rules: Options) -> int:
    return _rules_plane(rules) | _choice(int(16 * winning_chance), 2) | _choice(months_left, 3)
