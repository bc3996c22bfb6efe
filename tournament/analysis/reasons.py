"""What a move does, in plain words that are true of the position as its player sees it."""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from koikoi.engine.actions import Action
from koikoi.engine.cards import CARDS, Card, Cards, Kind
from koikoi.engine.core.definitions import BUILT_IN
from koikoi.engine.core.turn import STOCK_SIZE
from koikoi.engine.observation import Observation
from koikoi.engine.rules import Rules
from koikoi.engine.yaku import held_yaku, progress_of
from koikoi.tournament.reports.replay.words import listed, points_words

NEAR = 2
"""The most cards that a yaku can lack and still count as close."""

_ENGLISH = {
    "goko": "five brights",
    "shiko": "four brights",
    "ame-shiko": "rainy four brights",
    "sanko": "three brights",
    "hanami-zake": "blossom viewing",
    "tsukimi-zake": "moon viewing",
    "ino-shika-cho": "boar-deer-butterfly",
    "aka-tan": "poetry ribbons",
    "ao-tan": "blue ribbons",
    "aka-ao-tan": "both ribbon sets",
    "tane": "five animals",
    "tan": "five ribbons",
    "kasu": "ten plains",
    "tsukifuda": "the month's cards",
    "teshi": "four of a month",
    "kuttsuki": "four pairs",
}


def english(yaku: str, rules: Rules) -> str:
    """A yaku's English name. One whose cards a house rule has changed keeps its own, since "ten plains" would lie."""
    shape = next(each.shape for each in rules.definitions if each.name == yaku)
    return _ENGLISH[yaku] if any((each.name, each.shape) == (yaku, shape) for each in BUILT_IN) else yaku


def card_phrase(card: Card) -> str:
    """A card in words, as in "the moon", "the plum ribbon" and "an iris plain"."""
    if card.title == "plain":
        return f"{'an' if card.flower == 'iris' else 'a'} {card.flower} plain"
    return f"the {card.flower} ribbon" if card.kind is Kind.RIBBON else f"the {card.title}"


class Prospect(NamedTuple):
    """A way to score more: `missing` of the `wanted` cards make the yaku, or add to it if it `is_held`."""

    yaku: str
    """In English."""
    missing: int
    wanted: Cards
    is_held: bool = False

    def __str__(self) -> str:
        cards = "one card" if self.missing == 1 else f"{self.missing} cards"
        return f"{cards} short of {'more points for ' * self.is_held}{self.yaku}"


class Pile(NamedTuple):
    """A player's captured cards, with all else that decides what they score."""

    cards: Cards
    rivals: Cards
    calls: int
    month: int
    rules: Rules

    def yaku(self, further: Cards | None = None) -> dict[str, int]:
        return held_yaku(self.cards.bits | (further.bits if further else 0), self.month, self.calls, self.rules)

    def gain(self, further: Cards) -> str | None:
        """What these cards would score, as in "moon viewing"; None if they do not raise the total."""
        before, after = self.yaku(), self.yaku(further)
        if sum(after.values()) <= sum(before.values()):
            return None
        new = [english(name, self.rules) for name in after if name not in before]
        raised = [english(name, self.rules) for name in after if after[name] > before.get(name, 0)]
        return listed(new) if new else f"more points for {listed(raised)}"

    def prospects(self) -> list[Prospect]:
        """The yaku that it can still make or add to, nearest first."""
        found, held = [], self.yaku()
        # These would score nothing as the pile's first yaku.
        idle = [] if held else [each.name for each in self.rules.definitions if each.needs_other_yaku]
        free = [card for card in CARDS if card not in self.cards | self.rivals]
        for name, toward in progress_of(self.cards.bits, self.rivals.bits, self.month, self.rules).items():
            if name in held:
                if extras := Cards(card for card in free if self.yaku(Cards([card])).get(name, 0) > held[name]):
                    found.append(Prospect(english(name, self.rules), 1, extras, is_held=True))
            elif toward.possible and toward.missing and name not in idle:
                found.append(Prospect(english(name, self.rules), toward.missing, toward.wanted))
        return sorted(found, key=lambda each: (each.missing, each.is_held))


def piles_of(obs: Observation) -> tuple[Pile, Pile]:
    """The observer's, and the opponent's."""
    return (
        Pile(obs.pile, obs.opponent_pile, obs.calls, obs.month, obs.rules),
        Pile(obs.opponent_pile, obs.pile, obs.opponent_calls, obs.month, obs.rules),
    )


def opponent_plays_again(obs: Observation) -> bool:
    """Whether the opponent has another turn, which takes a card from the hand and one from the stock."""
    return obs.opponent_hand_size > 0 and obs.turn + 1 < STOCK_SIZE


def reason_for(obs: Observation, action: Action) -> str:
    """A phrase whose subject is the legal move: "takes the moon, which they need for moon viewing"."""
    card = obs.pending or action.card
    if card is None:
        return _stopping(obs) if action.kind == "stop" else _calling(obs)
    if action.kind == "keep":
        return f"keeps {card_phrase(card)} in your hand, where they cannot capture it"
    matches = obs.captures(action) & obs.field
    if not matches:
        return f"leaves {card_phrase(card)} on the field, {_exposure(obs, card)}"
    if len(matches) == 2:
        # Of two that are as near, the first in the deck is the higher.
        return "can take " + min((_capturing(obs, card, Cards([match])) for match in matches), key=itemgetter(0))[1]
    return "takes " + _capturing(obs, card, matches)[1]


def _capturing(obs: Observation, card: Card, taken: Cards) -> tuple[int, str]:
    """How near the capture brings or stops a yaku, as the cards that this lacks, and the words for it."""
    (mine, theirs), captured = piles_of(obs), taken | Cards([card])
    words, distances = listed(map(card_phrase, taken)), [len(CARDS)]
    threats = [each for each in theirs.prospects() if each.missing <= NEAR and each.wanted & taken]
    if threats and opponent_plays_again(obs):
        still_open = [each.yaku for each in theirs._replace(rivals=mine.cards | taken).prospects()]
        need = "could use" if threats[0].is_held or threats[0].yaku in still_open else "need"
        words += f", {'which' if len(taken) == 1 else 'including what'} they {need} for {threats[0].yaku}"
        distances.append(threats[0].missing)
    elif card.title != "plain":
        words += f" with {card_phrase(card)}"
    if gain := mine.gain(captured):
        return 0, f"{words}, and gives you {gain}"
    before = {each.yaku: each.missing for each in mine.prospects()}
    for goal in mine._replace(cards=mine.cards | captured).prospects():
        if goal.missing < before.get(goal.yaku, 0) and not goal.is_held:
            return min(goal.missing, *distances), f"{words}, and leaves you {goal}"
    return min(distances), words


def _exposure(obs: Observation, card: Card) -> str:
    """What may become of a card that is left on the field."""
    theirs, matches = piles_of(obs)[1], (obs.unseen | obs.opponent_shown).of_month(card.month)
    if not opponent_plays_again(obs):
        return "and they have no turn left"
    if not matches:
        return "where they can never capture it"
    for match in matches:
        if gain := theirs.gain(Cards([card, match])):
            return f"where it could give them {gain}"
    if (held := obs.hand.of_month(card.month) - Cards([card])) and obs.turn + 2 < STOCK_SIZE:
        return f"and you hold {card_phrase(min(held))} to take it back"
    return "where capturing it would not score for them yet"


def _stopping(obs: Observation) -> str:
    words = f"scores {points_words(obs.stop_points)} for certain"
    if result := _result_of_stop(obs):
        return f"{words}, and {result}s the match"
    return ", while ".join([words, *_nearest("they are", piles_of(obs)[1])])


def _calling(obs: Observation) -> str:
    mine, theirs = piles_of(obs)
    words = f"risks {points_words(obs.stop_points)} for more"
    if _result_of_stop(obs) == "lose":
        words = "plays on, since a stop loses the match"
    nearest = [*_nearest("you are", mine), *_nearest("they are", theirs)]
    return f"{words}: {', and '.join(nearest)}" if nearest else words


def _result_of_stop(obs: Observation) -> str | None:
    """If it ends the match: "win", "draw" or "lose"."""
    if obs.rules.loser_pays and obs.rules.start_points and obs.stop_points >= obs.opponent_score:
        return "win"
    if obs.month < obs.rules.months:
        return None
    lead = obs.score - obs.opponent_score + obs.stop_points * (1 + obs.rules.loser_pays)
    return "win" if lead > 0 else "lose" if lead else "draw"


def _nearest(subject: str, pile: Pile) -> Iterator[str]:
    return (f"{subject} {prospect}" for prospect in pile.prospects()[:1])
