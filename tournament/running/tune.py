"""Tuning from Python. The arguments are the command line's flags; see docs/tuning.md."""

import dataclasses
from collections.abc import Sequence
from functools import partial

from koikoi.engine.errors import check_range
from koikoi.engine.rules_file import RulesLike
from koikoi.strategies.loading.loader import declared_parameters
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.tournament.config.lineup import MAX_MATCHES
from koikoi.tournament.config.options import RunOptions
from koikoi.tournament.config.run_config import Luck, RunConfig
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.running.folders import Folder
from koikoi.tournament.running.runs import Runner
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
    luck: Luck | None = None,
    debug: bool = False,
    scheduler: str | None = None,
) -> Standings:
    """Fit parameters, such as `{"greed": (0, 2), "style": ["calm", "bold"]}`. See the result's `tuning`."""
    options, runner = RunOptions.among(locals()), Runner(ExecutorConfig(workers, debug, scheduler))
    return runner.begin(describe_tuning(player, params, against, options), out)


def describe_tuning(player: PlayerLike, params: Ranges, against: PlayerLike | None, options: RunOptions) -> RunConfig:
    """A tuning is a run between the tuned player and the untuned one, which begins by finding the former."""
    budget = DEFAULT_MATCHES if options.matches is None else options.matches
    budget = check_range("the number of matches", budget, _LEAST_MATCHES, MAX_MATCHES)
    ranges, (spec,) = range_texts(params), parse_players([player])
    opponents = parse_players([] if against is None else [against], taken=NAMES)
    # A bot's code is imported in another process, so that this one's workers see which files it uses.
    with ExecutorConfig(1, debug=spec.form in (Form.BUILTIN, Form.COMMAND)).open(
        HostConfig(players=(spec,))
    ) as executor:
        (plan,) = executor.map([partial(_plan, spec, ranges, budget, bool(opponents))])
    untuned = plan.apply({each.name: each.start for each in plan.parameters}, spec)
    players = [*(dataclasses.replace(untuned, name=name) for name in NAMES), *opponents]
    run = dataclasses.replace(options, players=players, matches=2).describe(lambda _: None)
    return dataclasses.replace(run, pairs=(budget - plan.matches) // run.matches, tuning=plan, shared_random=True)


def _plan(spec: PlayerSpec, ranges: Sequence[str], budget: int, has_opponent: bool, _: object) -> TuningPlan:
    return make_plan(spec, declared_parameters(spec), ranges, budget, has_opponent)
