"""Tuning from Python. The arguments are the command line's flags; docs/tuning.md has them."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from koikoi.engine.errors import check_range
from koikoi.engine.rules_file import RulesLike
from koikoi.strategies.players import Form, PlayerLike, PlayerSpec, parse_players
from koikoi.strategies.players.loading import declared_parameters
from koikoi.tournament.config.options import RunOptions
from koikoi.tournament.config.run_config import MAX_MATCHES, Luck, RunConfig
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running.api import Folder, play
from koikoi.tournament.running.progress import ProgressListener
from koikoi.tournament.tuning import TuningPlan
from koikoi.tournament.tuning.planning import Ranges, make_plan, range_texts

DEFAULT_MATCHES = 20_000
NAMES = ("tuned", "untuned")

_LEAST_MATCHES = 24


def tune(
    player: PlayerLike,
    params: Ranges,
    *,
    against: PlayerLike | None = None,
    matches: int | None = None,
    months: int | None = None,
    rules: RulesLike | None = None,
    seed: int | None = None,
    workers: int | None = None,
    out: Folder | None = None,
    move_time: float | None = None,
    memory: int | None = None,
    luck: Luck = "auto",
    debug: bool = False,
    scheduler: str | None = None,
) -> Standings:
    """Fit parameters, such as `{"greed": (0, 2), "style": ["calm", "bold"]}`. See the result's `tuning`."""
    options = TuningOptions(
        players=[player],
        params=params,
        against=against,
        matches=matches,
        months=months,
        rules=rules,
        seed=seed,
        move_time=move_time,
        memory=memory,
        luck=luck,
    )
    return play(options, ExecutorConfig(workers, debug, scheduler), ProgressListener(), out, None)


@dataclass(frozen=True, kw_only=True)
class TuningOptions(RunOptions):
    """A tuning is a run between the tuned player and the untuned one, which begins by finding the former."""

    params: Ranges
    against: PlayerLike | None

    def describe(self, notify: Callable[[str], object]) -> RunConfig:
        budget = DEFAULT_MATCHES if self.matches is None else self.matches
        budget = check_range("the number of matches", budget, _LEAST_MATCHES, MAX_MATCHES)
        ranges, (spec,) = range_texts(self.params), parse_players(self.players)
        opponents = parse_players([] if self.against is None else [self.against], taken=NAMES)
        # A bot's code is imported in another process, so that this one's workers see which files it uses.
        with ExecutorConfig(1, debug=spec.form in (Form.BUILTIN, Form.COMMAND)).open() as executor:
            (plan,) = executor.map([partial(_plan, spec, ranges, budget, bool(opponents))])
        untuned = plan.apply({each.name: each.start for each in plan.parameters}, spec)
        players = [*(dataclasses.replace(untuned, name=name) for name in NAMES), *opponents]
        run = RunOptions.describe(dataclasses.replace(self, players=players, matches=2), notify)
        return dataclasses.replace(run, pairs=(budget - plan.matches) // run.matches, tuning=plan, shared_random=True)


def _plan(spec: PlayerSpec, ranges: Sequence[str], budget: int, has_opponent: bool, _: object) -> TuningPlan:
    return make_plan(spec, declared_parameters(spec), ranges, budget, has_opponent)
