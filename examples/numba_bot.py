"""A compiled bot, whose matches never return to Python: koikoi tournament examples/numba_bot.py greedy

A set of cards is an integer with a bit for each card, and so is `legal`. docs/numba.md has the rest.
"""

from koikoi import compiled as k


@k.policy
def chase_brights(view: k.State, legal: int, rules: k.Options, stream: k.Stream) -> int:
    if view.phase == k.STOP_OR_CALL:
        return k.STOP
    if view.phase == k.KEEP_OR_LEAVE:
        return k.LEAVE
    # At a pick, the legal cards lie on the field themselves, so the same preferences serve.
    capturing = legal & k.months_of(view.field)
    for wanted in (k.BRIGHTS, k.ANIMALS | k.RIBBONS):
        if choices := capturing & wanted or capturing & k.months_of(view.field & wanted):
            return k.random_index(choices, stream)
    return k.random_index(capturing or legal & k.PLAINS or legal, stream)


class BrightChaser(k.NumbaStrategy):
    """Captures brights first, then animals and ribbons, and discards plains."""

    choose = chase_brights
