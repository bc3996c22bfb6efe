"""Each yaku, stated once. Scoring, progress, the bots' targets and the reports all read these definitions."""

from dataclasses import dataclass
from typing import NamedTuple

from koikoi.engine.core import deck
from koikoi.engine.core.deck import ANIMALS, BLUE_RIBBONS, CUP, DRY_BRIGHTS, PLAINS, POETRY_RIBBONS, RIBBONS

# What a yaku takes: some cards, all four of the round's month, all four of any month, or a lucky hand.
CARDS, ROUNDS_MONTH, ANY_MONTH, DEALT_HAND = range(4)


class Shape(NamedTuple):
    """A pile holds a yaku if it has all of `required` and `needs` of `pool`. Its further `pool` cards are extras."""

    required: int
    pool: int
    needs: int


@dataclass(frozen=True)
class Yaku:
    """What a yaku takes and pays. Sets of cards are bit sets."""

    name: str
    points: int
    """0 switches it off."""
    cards: int = 0
    needs: int | None = None
    """How many of `cards`; None for all."""
    also: int = 0
    """Cards that it takes on top of those."""
    extras: bool = False
    """Whether it earns 1 for each card beyond `needs`."""
    extra_cards: int = 0
    """Further cards that earn extras, for a yaku that takes all its `cards`."""
    void_with: int = 0
    needs_other_yaku: bool = False
    takes: int = CARDS
    cup_as: int = 0
    """ANIMALS or PLAINS, if it counts the sake cup only while the cup is of that kind."""
    is_sake: bool = False
    is_upgrade: bool = False
    """A lesser yaku lies on the way to it, so bots aim at that one."""
    is_minor: bool = False
    """Many cards of one kind, for few points."""

    @property
    def is_in_pile(self) -> bool:
        return self.takes != DEALT_HAND

    @property
    def shape(self) -> Shape:
        size = self.cards.bit_count()
        if self.needs is None or self.needs == size:
            return Shape(self.cards | self.also, self.cards | self.extra_cards, size)
        return Shape(self.also, self.cards, self.needs)


BUILT_IN = (
    Yaku("goko", 10, deck.BRIGHTS, is_upgrade=True),
    Yaku("shiko", 8, DRY_BRIGHTS, is_upgrade=True),
    Yaku("ame-shiko", 7, DRY_BRIGHTS, needs=3, also=deck.RAIN_MAN, is_upgrade=True),
    Yaku("sanko", 5, DRY_BRIGHTS, needs=3),
    Yaku("hanami-zake", 5, deck.CURTAIN | CUP, is_sake=True),
    Yaku("tsukimi-zake", 5, deck.MOON | CUP, is_sake=True),
    Yaku("ino-shika-cho", 5, deck.BOAR_DEER_BUTTERFLIES, extras=True, extra_cards=ANIMALS, cup_as=ANIMALS),
    Yaku("aka-tan", 5, POETRY_RIBBONS, extras=True, extra_cards=RIBBONS),
    Yaku("ao-tan", 5, BLUE_RIBBONS, extras=True, extra_cards=RIBBONS),
    Yaku("aka-ao-tan", 10, POETRY_RIBBONS | BLUE_RIBBONS, extras=True, extra_cards=RIBBONS, is_upgrade=True),
    Yaku("tane", 1, ANIMALS, needs=5, extras=True, cup_as=ANIMALS, is_minor=True),
    Yaku("tan", 1, RIBBONS, needs=5, extras=True, is_minor=True),
    Yaku("kasu", 1, PLAINS | CUP, needs=10, extras=True, cup_as=PLAINS, is_minor=True),
    Yaku("tsukifuda", 4, takes=ROUNDS_MONTH),
    Yaku("teshi", 6, takes=DEALT_HAND),
    Yaku("kuttsuki", 6, takes=DEALT_HAND),
)
SHAPES = tuple(yaku.shape for yaku in BUILT_IN)

# Places in `BUILT_IN`. A rule set's own yaku come after them.
GOKO, SHIKO, AME_SHIKO, SANKO, HANAMI_ZAKE, TSUKIMI_ZAKE, INO_SHIKA_CHO, AKA_TAN = range(8)
AO_TAN, AKA_AO_TAN, TANE, TAN, KASU, TSUKIFUDA, TESHI, KUTTSUKI = range(8, len(BUILT_IN))

MAX_OWN_YAKU = 16
MAX_YAKU = len(BUILT_IN) + MAX_OWN_YAKU


class Exclusion(NamedTuple):
    """Of two groups of yaku that a pile holds, only the one worth more scores; on a tie, the first."""

    first: tuple[int, ...]
    second: tuple[int, ...]
    beside: tuple[int, ...] = ()
    """It applies only to a pile that holds these too."""
    unless: str = ""
    """The option that lifts it."""


EXCLUSIONS = (  # in the order in which they apply
    Exclusion((AME_SHIKO,), (SANKO,)),
    Exclusion((SHIKO,), (AME_SHIKO, SANKO)),
    Exclusion((GOKO,), (SHIKO, AME_SHIKO, SANKO)),
    Exclusion((AKA_TAN,), (AO_TAN,), beside=(AKA_AO_TAN,), unless="stack_ribbon_sets"),
    Exclusion((AKA_AO_TAN,), (AKA_TAN, AO_TAN), unless="stack_ribbon_sets"),
    Exclusion((AKA_TAN, AO_TAN, AKA_AO_TAN), (TAN,), unless="stack_counts"),
    Exclusion((INO_SHIKA_CHO,), (TANE,), unless="stack_counts"),
)
