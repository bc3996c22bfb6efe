"""Cards and sets of cards, by name."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from enum import StrEnum
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from koikoi.engine.core import deck
from koikoi.engine.drawing import Drawable
from koikoi.engine.errors import InputError, check_range, quoted, unknown

T = TypeVar("T")


class Kind(StrEnum):
    BRIGHT = "bright"
    ANIMAL = "animal"
    RIBBON = "ribbon"
    PLAIN = "plain"


_KIND_BITS: dict[str, int] = dict(zip(Kind, (deck.BRIGHTS, deck.ANIMALS, deck.RIBBONS, deck.PLAINS), strict=True))
_INTEGERS = (int, np.integer)
_MONTHS = (
    ("pine", "crane", "poetry ribbon"),
    ("plum", "warbler", "poetry ribbon"),
    ("cherry", "curtain", "poetry ribbon"),
    ("wisteria", "cuckoo", "red ribbon"),
    ("iris", "bridge", "red ribbon"),
    ("peony", "butterflies", "blue ribbon"),
    ("bush clover", "boar", "red ribbon"),
    ("grass", "moon", "geese"),
    ("chrysanthemum", "sake cup", "blue ribbon"),
    ("maple", "deer", "blue ribbon"),
    ("willow", "rain man", "swallow", "red ribbon", "lightning"),
    ("paulownia", "phoenix"),
)


class Frozen:
    """Base of values that are shared, and so must not change."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object = None) -> None:
        raise AttributeError(f"a {type(self).__name__} is read-only")

    __delattr__ = __setattr__

    def _fill(self, **attributes: object) -> None:
        for name, value in attributes.items():
            object.__setattr__(self, name, value)


class Card(Frozen, Drawable):
    """One of the 48 cards: `Card("8a")`. There is one object for each, and they sort in card order."""

    __slots__ = ("flower", "index", "kind", "month", "name", "title")
    index: int
    """0 for 1a to 47 for 12d."""
    name: str
    month: int
    kind: Kind
    title: str
    """What it shows: "moon", "blue ribbon", "plain"."""
    flower: str

    def __new__(cls, name: "str | Card") -> "Card":
        if isinstance(name, Card):
            return name
        if isinstance(name, str) and (card := _BY_NAME.get(name) or _BY_NAME.get(name.strip().lower())):
            return card
        raise InputError(f"{quoted(name)} is not a card: use a month, 1 to 12, and a letter, a to d, as in 8a")

    def __lt__(self, other: "Card") -> bool:
        return self.index < other.index if isinstance(other, Card) else NotImplemented

    def __hash__(self) -> int:
        return self.index  # the default would make the order of a set of cards differ from run to run

    def __reduce__(self) -> tuple[Any, ...]:
        return Card, (self.name,)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Card({self.name!r})"


def _make_card(index: int) -> Card:
    month, letter = divmod(index, 4)
    flower, *titles = _MONTHS[month]
    card = object.__new__(Card)
    card._fill(
        index=index,
        name=f"{month + 1}{'abcd'[letter]}",
        month=month + 1,
        kind=next(kind for kind, bits in _KIND_BITS.items() if bits >> index & 1),
        title=titles[letter] if letter < len(titles) else "plain",
        flower=flower,
    )
    return card


def selector(items: Sequence[T]) -> Callable[[int], tuple[T, ...]]:
    """A function from a bit set to the `items`, at most 56, whose bits are set. Tables beat a loop over the bits."""

    def subsets(start: int) -> list[tuple[T, ...]]:
        table: list[tuple[T, ...]] = [()]
        for item in items[start : start + 8]:
            table += [(*subset, item) for subset in table]
        return table

    of_a, of_b, of_c, of_d, of_e, of_f, of_g = map(subsets, range(0, 56, 8))

    def select(bits: int) -> tuple[T, ...]:
        a, b, c, d, e, f, g = bits.to_bytes(7, "little")
        return of_a[a] + of_b[b] + of_c[c] + of_d[d] + of_e[e] + of_f[f] + of_g[g]

    return select


CARDS = tuple(_make_card(index) for index in range(48))
_BY_NAME = {card.name: card for card in CARDS}
_select = selector(CARDS)

CardsLike: TypeAlias = str | Iterable[Card | str]


def parse_cards(cards: CardsLike) -> list[Card]:
    """Cards in the order given, from names separated by spaces or commas, or from an iterable."""
    if not isinstance(cards, Iterable):
        raise InputError(f"expected card names such as '1a 3a 8a', not {quoted(cards)}")
    parsed: list[Card] = []
    for card in map(Card, cards.replace(",", " ").split() if isinstance(cards, str) else cards):
        if card in parsed:
            raise InputError(f"{card} is named twice, but the deck has one of each card")
        parsed.append(card)
    return parsed


def _parse_bits(cards: CardsLike) -> int:
    return sum([1 << card.index for card in parse_cards(cards)])


_parse_text = lru_cache(maxsize=1024)(_parse_bits)  # bots spell out the same sets at every move


class Cards(Frozen, Drawable, Set[Card]):
    """A read-only set of cards: `Cards("1a 3a 8a")`. It iterates in card order, and `"1a" in cards` works."""

    __slots__ = ("bits",)
    bits: int
    """Bit `card.index` is set for each card."""

    def __init__(self, cards: CardsLike = ()) -> None:
        _set_bits(self, _parse_text(cards) if isinstance(cards, str) else _parse_bits(cards))

    @classmethod
    def from_bits(cls, bits: int) -> "Cards":
        if not isinstance(bits, _INTEGERS) or not 0 <= bits <= deck.DECK:
            raise InputError(f"{quoted(bits)} is not a set of 48 cards")
        return cards_of(int(bits))

    @classmethod
    def _from_iterable(cls, cards: Iterable[Any]) -> "Cards":  # type: ignore[override]
        return cls.from_bits(sum({1 << Card(card).index for card in cards}))

    def of_month(self, month: int) -> "Cards":
        return cards_of(self.bits & deck.month_cards(check_range("month", month, 1, 12)))

    def of_kind(self, kind: Kind | str) -> "Cards":
        if not isinstance(kind, str) or kind not in _KIND_BITS:
            raise unknown("kind of card", kind, Kind)
        return cards_of(self.bits & _KIND_BITS[kind])

    def __contains__(self, card: object) -> bool:
        if isinstance(card, str):
            card = Card(card)
        return isinstance(card, Card) and self.bits >> card.index & 1 == 1

    def __iter__(self) -> Iterator[Card]:
        return iter(_select(self.bits))

    def __len__(self) -> int:
        return self.bits.bit_count()

    # Between two `Cards`, each operator is one on the bits. `Set` handles other sets, and derives `<` and `>`.

    def __and__(self, other: Set[Any]) -> "Cards":
        if type(other) is not Cards:
            return cast(Cards, super().__and__(other))
        return cards_of(common) if (common := self.bits & other.bits) else _NO_CARDS

    def __or__(self, other: Set[Any]) -> "Cards":
        return cards_of(self.bits | other.bits) if type(other) is Cards else cast(Cards, super().__or__(other))

    def __sub__(self, other: Set[Any]) -> "Cards":
        return cards_of(self.bits & ~other.bits) if type(other) is Cards else cast(Cards, super().__sub__(other))

    def __le__(self, other: Set[Any]) -> bool:
        return not self.bits & ~other.bits if type(other) is Cards else super().__le__(other)

    def __ge__(self, other: Set[Any]) -> bool:
        return not other.bits & ~self.bits if type(other) is Cards else super().__ge__(other)

    def __eq__(self, other: object) -> bool:
        return self.bits == other.bits if type(other) is Cards else super().__eq__(other)

    def isdisjoint(self, other: Iterable[Any]) -> bool:
        return not self.bits & other.bits if type(other) is Cards else super().isdisjoint(other)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Cards.from_bits, (self.bits,)

    def __str__(self) -> str:
        return " ".join([card.name for card in self])

    def __repr__(self) -> str:
        return f"Cards({str(self)!r})"


_new, _set_bits = object.__new__, vars(Cards)["bits"].__set__  # the slot's own setter gets past `Frozen`


def cards_of(bits: int) -> Cards:
    """`Cards.from_bits` with no check, for an `int` that the engine made."""
    cards = _new(Cards)
    _set_bits(cards, bits)
    return cards


_NO_CARDS = cards_of(0)
