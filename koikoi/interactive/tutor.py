"""Hints and second thoughts. They are made from an observation, so they know only what the player knows."""

from typing import NamedTuple

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.strategies.champion import Champion
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.network.weights import untrained_rules
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.analysis.annotating import MATCH_SIMS, annotate
from koikoi.tournament.analysis.kinds import kind_of
from koikoi.tournament.analysis.reasons import reason_for
from koikoi.tournament.reports.replay.frames import Annotation
from koikoi.tournament.store.records.record import Decision

THRESHOLD = 0.02
"""The tutor speaks when a move gives up more than this of the chance to win the match."""


class Advice(NamedTuple):
    action: Action
    chance: float
    """To win the match."""
    reason: str


class Objection(NamedTuple):
    """What the tutor has against a move that has not been made yet."""

    action: Action
    text: str


class Tutor:
    """Values the decisions of one match, each once. An `adviser` that is a champion lends its search and weights."""

    def __init__(self, adviser: PlayerSpec | None, rules: Rules) -> None:
        self._champion, self._annotations = Champion(MATCH_SIMS), dict[tuple[int, int], Annotation]()
        self.speaks_for_adviser = adviser is None or (adviser.form, adviser.target) == (Form.BUILTIN, "champion")
        self.warning = ""
        if adviser and self.speaks_for_adviser:
            champion = load_player(adviser).create(np.random.default_rng(0))
            assert isinstance(champion, Champion)
            self._champion = champion
        elif untrained := untrained_rules(rules):
            self.warning = f"The hints can mislead: their network was not trained with {', '.join(untrained)} as here."

    def warm_up(self) -> None:
        """Compile the search now, which takes long the first time."""
        self._champion.winning_chances(Round.deal(seed=0).observe())

    def annotation(self, obs: Observation) -> Annotation:
        if (key := (obs.month, len(obs.history))) not in self._annotations:
            decision = Decision(obs.month, obs.turn + 1, obs.seat, obs, obs.legal_actions[0])
            self._annotations[key] = annotate(decision, self._champion)
        return self._annotations[key]

    def advice(self, obs: Observation) -> list[Advice]:
        """The chance and the reason for every legal action, best first."""
        chances = self.annotation(obs).chances
        ranked = sorted(chances, key=lambda action: -chances[action])
        return [Advice(action, chances[action], reason_for(obs, action)) for action in ranked]

    def objection(self, obs: Observation, action: Action) -> Objection | None:
        if len(obs.legal_actions) == 1:
            return None
        advice = self.advice(obs)
        best, made = advice[0], next(each for each in advice if each.action is action)
        if best.chance - made.chance <= THRESHOLD:
            return None
        kind = kind_of(obs, action, best.action).removesuffix(" of its own")
        return Objection(
            action, f"This move {kind}. Your chance to win falls from {best.chance:.1%} to {made.chance:.1%}."
        )
