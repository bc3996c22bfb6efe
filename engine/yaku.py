"""The yaku of a pile by name, and how far it is from each of the others."""

from dataclasses import dataclass

from koikoi.engine.cards import Cards, CardsLike
from koikoi.engine.core import deck
from koikoi.engine.core.options import options_of
from koikoi.engine.core.scoring import KASU_NEEDS, TAN_NEEDS, TANE_NEEDS, payout, yaku_points
from koikoi.engine.rules import YAKU_NAMES, Rules, check_range
from koikoi.engine.rules_file import RulesLike, load_rules


@dataclass(frozen=True)
class Score:
    yaku: dict[str, int]
    total: int
    points: int
    """What stopping pays against an opponent who has not called, with no field multiplier."""


@dataclass(frozen=True)
class Progress:
    """How near a pile is to one yaku."""

    missing: int
    """How many more cards it takes; 0 if the pile has them."""
    wanted: Cards
    """The cards that count toward it and that nobody has captured."""
    possible: bool
    """False once the opponent has captured too much of it."""


def score_pile(cards: CardsLike, rules: RulesLike = "classic", *, month: int | None = None, calls: int = 0) -> Score:
    """Score captured cards. Without a `month` there is no tsukifuda. `calls` are the pile's owner's."""
    loaded = load_rules(rules)
    month = 0 if month is None else check_range("month", month, 1, 12)
    yaku = held_yaku(Cards(cards).bits, month, check_range("calls", calls, 0, 12), loaded)
    total = sum(yaku.values())
    return Score(yaku, total, int(payout(total, calls, 0, 1, options_of(loaded))) if total else 0)


def held_yaku(pile: int, month: int, calls: int, rules: Rules) -> dict[str, int]:
    points = yaku_points(int(pile), deck.month_cards(int(month)) if month else 0, calls, options_of(rules))
    return {name: int(value) for name, value in zip(YAKU_NAMES, points, strict=False) if value}


def progress_of(pile: int, opponent_pile: int, month: int, rules: Rules) -> dict[str, Progress]:
    """Progress toward every yaku of captured cards that the rules have."""
    plains = deck.PLAINS | (0 if rules.sake_cup == "animal" else deck.CUP)
    # Each yaku takes all of one set of cards, and a number from another.
    recipes = {
        "goko": (deck.BRIGHTS, 0, 0),
        "shiko": (deck.DRY_BRIGHTS, 0, 0),
        "ame-shiko": (deck.RAIN_MAN, deck.DRY_BRIGHTS, 3),
        "sanko": (0, deck.DRY_BRIGHTS, 3),
        "hanami-zake": (deck.CURTAIN | deck.CUP, 0, 0),
        "tsukimi-zake": (deck.MOON | deck.CUP, 0, 0),
        "ino-shika-cho": (deck.BOAR_DEER_BUTTERFLIES, 0, 0),
        "aka-tan": (deck.POETRY_RIBBONS, 0, 0),
        "ao-tan": (deck.BLUE_RIBBONS, 0, 0),
        "aka-ao-tan": (deck.POETRY_RIBBONS | deck.BLUE_RIBBONS, 0, 0),
        "tane": (0, deck.ANIMALS, TANE_NEEDS),
        "tan": (0, deck.RIBBONS, TAN_NEEDS),
        "kasu": (0, plains, KASU_NEEDS),
        "tsukifuda": (deck.month_cards(month), 0, 0),
    }
    return {
        name: Progress(
            missing=(required & ~pile).bit_count() + max(0, number - (pool & pile).bit_count()),
            wanted=Cards.from_bits((required | pool) & ~pile & ~opponent_pile),
            possible=not required & opponent_pile and (pool & ~opponent_pile).bit_count() >= number,
        )
        for name, (required, pool, number) in recipes.items()
        if rules.yaku[name]
    }
