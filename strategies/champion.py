"""`champion`: search guided by the network."""

from functools import partial
from pathlib import Path

from koikoi.engine.actions import Action, bits_of
from koikoi.engine.core.options import options_of
from koikoi.engine.core.turn import distinct
from koikoi.engine.errors import check_range
from koikoi.engine.machine.bits import count
from koikoi.engine.machine.calls import location
from koikoi.engine.machine.records import new
from koikoi.engine.observation import Observation, view_of
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.strategies.base import CompiledStrategy, stream_from
from koikoi.strategies.lookahead.search import Lookahead, look_ahead
from koikoi.strategies.network.archive import read_archive
from koikoi.strategies.network.model import Model, for_points, load_model
from koikoi.strategies.notes import give_note

_MOST_SIMS = 10_000_000


class Champion(CompiledStrategy):
    """Looks ahead with the network in the opponent's likely hands, and plays to win the match."""

    def __init__(
        self, sims: int = 1000, weights: Path | None = None, infer: bool = True, exact: bool = True, equity: bool = True
    ) -> None:
        self._sims, self._weights = check_range("sims", sims, 0, _MOST_SIMS), None if weights is None else Path(weights)
        self._infer, self._exact, self._equity = infer, exact, equity

    @property
    def version(self) -> int:  # type: ignore[override]
        """Version 3 differs from 2 only in how it searches with weights of version 1."""
        return 3 if self._weights and read_archive(self._weights, "koikoi weights")[0]["version"] == 1 else 2

    def policy(self, rules: Rules) -> Policy:
        settings, model = self._settings(rules)
        return Policy(look_ahead, settings, kept=(model,), explain=partial(self._explain, settings))

    def _settings(self, rules: Rules) -> tuple[Lookahead, Model]:
        """The caller keeps the model alive."""
        settings, model = new(Lookahead), load_model(self._weights, rules)
        if not self._equity:
            model = for_points(model)
        settings.model, settings.simulations = location(model), self._sims
        settings.infers, settings.enumerates = self._infer, self._exact
        return settings, model

    def _explain(self, settings: Lookahead, obs: Observation) -> None:
        if count(distinct(bits_of(obs.legal_actions), options_of(obs.rules))) > 1:  # or there was no search
            what = "Chance to win the match" if self._equity else "Points, on a scale from 0 to 1"
            give_note(f"{what}. A weak action is soon dropped, so its value is rough.", _values(settings, obs))

    def winning_chances(self, obs: Observation) -> dict[Action, float]:
        """The observer's chance to win the match after each legal action, a draw counting a half."""
        view, legal = view_of(obs), bits_of(obs.legal_actions)
        settings, _model = self._settings(obs.rules)
        settings.values_all = True
        look_ahead(view, legal, options_of(obs.rules), stream_from(self.rng), settings)
        return _values(settings, obs)

    def improve_on(self, obs: Observation, action: Action) -> tuple[Action, float] | None:
        """A better action with the chance to win that it adds; None if the search agrees with `action`.

        One search chooses and another measures. A single one would add its own noise to the gain, by choosing
        whichever action that noise favours; so the gain is right on average, and at times negative.
        """
        view, options, (settings, _model) = view_of(obs), options_of(obs.rules), self._settings(obs.rules)
        code = look_ahead(view, bits_of(obs.legal_actions), options, stream_from(self.rng), settings)
        both = 1 << code | 1 << action.code
        if distinct(both, options).bit_count() == 1:
            return None
        settings.values_all = True
        look_ahead(view, both, options, stream_from(self.rng), settings)
        best, rank = next(each for each in obs.legal_actions if each.code == code), int(code > action.code)
        return best, float(settings.values[rank] - settings.values[1 - rank])


def _values(settings: Lookahead, obs: Observation) -> dict[Action, float]:
    """The result of a search. An action that it skips as a repeat has the value of its twin, the one before it."""
    searched = distinct(bits_of(obs.legal_actions), options_of(obs.rules))
    ranks = [count(searched & ((2 << action.code) - 1)) - 1 for action in obs.legal_actions]
    return dict(zip(obs.legal_actions, settings.values[ranks].clip(0, 1).tolist(), strict=True))
