"""Which cards would make a yaku at once. It is a hint for the network, and need not be exact under every rule."""

from koikoi.engine.core import deck
from koikoi.engine.core.deck import has, months_of
from koikoi.engine.core.options import HANAMI_ZAKE, TSUKIFUDA, TSUKIMI_ZAKE, Options
from koikoi.engine.core.scoring import KASU_NEEDS, TAN_NEEDS, TANE_NEEDS
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.vectors import where


@kernel
def _short_by(cards: int, needed: int, pile: int, shortfall: int) -> int:
    """The rest of `cards`, if a pile is within `shortfall` of having `needed` of them."""
    return where(count(pile & cards) + shortfall >= needed, cards & ~pile, 0)


@routine
def wanted_by(pile: int, month: int, rules: Options) -> tuple[int, int]:
    """The cards that would each raise a pile's total: by a large yaku, and by any."""
    large = _short_by(deck.DRY_BRIGHTS, 3, pile, 1)
    large |= where(count(pile & deck.DRY_BRIGHTS) >= 3, deck.RAIN_MAN & ~pile, 0)
    for cards in (deck.POETRY_RIBBONS, deck.BLUE_RIBBONS, deck.BOAR_DEER_BUTTERFLIES):
        large |= _short_by(cards, 3, pile, 1)
    large |= where(rules.yaku[HANAMI_ZAKE] > 0, _short_by(deck.CURTAIN | deck.CUP, 2, pile, 1), 0)
    large |= where(rules.yaku[TSUKIMI_ZAKE] > 0, _short_by(deck.MOON | deck.CUP, 2, pile, 1), 0)
    large |= where(rules.yaku[TSUKIFUDA] > 0, _short_by(month, 4, pile, 2), 0)  # a capture is two of a month
    small = _short_by(deck.ANIMALS, TANE_NEEDS, pile, 1) | _short_by(deck.RIBBONS, TAN_NEEDS, pile, 1)
    small |= _short_by(deck.PLAINS | deck.CUP, KASU_NEEDS, pile, 1)
    if rules.set_extras:
        small |= where(has(pile, deck.BOAR_DEER_BUTTERFLIES), deck.ANIMALS & ~pile, 0)
        small |= where(has(pile, deck.POETRY_RIBBONS) | has(pile, deck.BLUE_RIBBONS), deck.RIBBONS & ~pile, 0)
    return large, large | small


@kernel
def outs(wanted: int, field: int) -> int:
    """The cards that capture a wanted card if they are played or drawn now, or are wanted and capture."""
    return months_of(wanted & field) | (wanted & months_of(field))
