"""How near a pile is to a yaku."""

from koikoi.engine.core.deck import DECK, month_cards, months_of
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.jit import kernel


@kernel
def progress_toward(pile: int, theirs: int, cards: int, needs: int, also: int, void_with: int) -> tuple[int, int, bool]:
    """The fields of a `Progress`, for `needs` of `cards` and all of `also`. A `needs` of 0 asks for any whole month."""
    if needs:
        missing = count(also & ~pile) + max(0, needs - count(cards & pile))
        possible = also & theirs == 0 and count(cards & ~theirs) >= needs
        return missing, (cards | also) & ~(pile | theirs), possible and void_with & pile == 0
    open_months, missing = DECK & ~months_of(theirs), 4
    for month in range(1, 13):
        missing = min(missing, count(month_cards(month) & ~(pile & open_months)))
    return missing, open_months & ~pile, open_months != 0 and void_with & pile == 0
