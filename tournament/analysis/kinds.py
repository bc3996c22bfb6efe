"""The classes that a decision falls into: what went wrong, when in the round, and at what score."""

from koikoi.engine.actions import Action
from koikoi.engine.cards import Cards
from koikoi.engine.observation import Observation
from koikoi.tournament.analysis.reasons import Pile, opponent_plays_again, piles_of

STAGES = ("turns 1 to 6", "turns 7 to 12", "turns 13 on")
SCORES = ("10 or more behind", "within 9 points", "10 or more ahead")
_STAGE_TURNS, _CLOSE_SCORE = 6, 9
_BY_ACTION = {
    "stop": "stops too early",
    "koikoi": "calls too boldly",
    "pick": "picks the wrong card of two",
    "keep": "keeps a draw that it should leave",
    "leave": "leaves a draw that it should keep",
}


def kind_of(obs: Observation, made: Action, better: Action) -> str:
    """The first description that fits, from the sharpest down."""
    if made.kind in _BY_ACTION:
        return _BY_ACTION[made.kind]
    assert made.card
    assert better.card
    taken, missed = obs.captures(made), obs.captures(better)
    if _can_complete(missed, obs) and not _can_complete(taken, obs):
        return "misses a yaku of its own"
    if not taken and _feeds(Cards([made.card]), obs) and (missed or not _feeds(Cards([better.card]), obs)):
        return "discards into the opponent's yaku"
    if _feeds((missed - taken) & obs.field, obs) and not _feeds(taken & obs.field, obs):
        return "fails to block the opponent's yaku"
    if taken:
        return "takes the wrong card" if missed else "captures when it should wait"
    return "passes up a capture" if missed else "discards the wrong card"


def stage_of(obs: Observation) -> str:
    return STAGES[min(obs.turn // _STAGE_TURNS, len(STAGES) - 1)]


def score_of(obs: Observation) -> str:
    lead = obs.score - obs.opponent_score
    return SCORES[(lead >= -_CLOSE_SCORE) + (lead > _CLOSE_SCORE)]


def _completes(captured: Cards, pile: Pile) -> bool:
    return bool(pile.yaku(captured).keys() - pile.yaku().keys() and pile.gain(captured))


def _can_complete(captures: Cards, obs: Observation) -> bool:
    """Of two matches, only one is taken."""
    matches = captures & obs.field
    ways = [captures - Cards([left]) for left in matches] if len(matches) == 2 else [captures]
    return any(_completes(way, piles_of(obs)[0]) for way in ways)


def _feeds(lying: Cards, obs: Observation) -> bool:
    """Whether the opponent may capture one of these cards from the field, and so complete a yaku."""
    if not opponent_plays_again(obs):
        return False
    theirs, may_come = piles_of(obs)[1], obs.unseen | obs.opponent_shown
    return any(_completes(Cards([card, match]), theirs) for card in lying for match in may_come.of_month(card.month))
