"""`koikoi.train`."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import cycle
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import load_rules
from koikoi.engine.seeds import choose_seed
from koikoi.strategies.greedy import GREEDY
from koikoi.strategies.loading.copies import check_unedited, check_version
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.network.weights import shipped_weights
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.strategies.training.plan import Plan, random_variants
from koikoi.strategies.training.trainer import Training
from koikoi.tournament.config.declaring import takes, values_of
from koikoi.tournament.hosting.resources import cpu_count
from koikoi.tournament.training.files import TrainingFiles, begin, run
from koikoi.tournament.training.options import (
    MOST_WORKERS,
    RATE,
    RATE_FROM_WEIGHTS,
    PlanOptions,
    TrainingOptions,
    TrainingResult,
)

_SHIPPED = "shipped"


@takes(TrainingOptions)
def train(options: TrainingOptions) -> TrainingResult:
    """Learn weights for `learned` and `champion`. `progress` is called with a `TrainingResult` after every step."""
    files, progress = TrainingFiles(Path(options.value("out"))), options.progress or (lambda _: None)
    if not files.weights.name or files.weights.is_dir():
        raise InputError(f"{options.out} is a folder: --out names the weights file, as in results/mine.npz")
    planned = values_of(options, PlanOptions) | {"rules": options.rules or None}
    if not options.resume:
        training, opponent = _new_training(options)  # bad input must fail before anything is written
    elif given := [f"--{name}" for name, value in planned.items() if value is not None]:
        raise InputError(f"--resume follows the stored plan, so leave out {', '.join(given)}")
    elif not files.checkpoint.exists():
        raise InputError(f"there is no training to resume: {files.checkpoint} is missing")
    with files.locked():
        if options.resume:
            training = Training.from_checkpoint(files.checkpoint)
            opponent = _stored_opponent(training.plan, files)
        else:
            begin(training, files)
        progress(_result(training, files))
        rivals = partial(_policies, opponent, training.plan)
        yardstick = rivals()[0] if opponent else GREEDY
        with closing(training.steps(options.workers or min(cpu_count(), MOST_WORKERS), rivals)) as steps:
            for _ in _blaming(opponent, run(training, files, steps, yardstick)):
                progress(_result(training, files))
    return _result(training, files)


def _new_training(options: TrainingOptions) -> tuple[Training, PlayerSpec | None]:
    seed, opponent = choose_seed(options.seed), None if options.against is None else parse_players([options.against])[0]
    start = _SHIPPED if options.start is None and opponent else options.start
    rate = (RATE if start is None else RATE_FROM_WEIGHTS) if options.rate is None else options.rate
    against = opponent.to_dict() if opponent else None
    plan = Plan(_rule_sets(options, seed), options.value("rounds"), seed, rate, against)
    _policies(opponent, plan)
    start = shipped_weights(plan.rule_sets[0]) if start == _SHIPPED else start
    return Training.begin(plan, None if start is None else Path(start)), opponent


def _rule_sets(options: TrainingOptions, seed: int) -> tuple[Rules, ...]:
    """The named ones take turns with the made-up ones, and so keep half of the play."""
    named = list(options.rules or ["classic"]) if isinstance(options.rules, list | tuple | None) else [options.rules]
    made_up = random_variants(options.variants or 0, seed)
    in_turn = [each for pair in zip(cycle(named), made_up) for each in pair] + named[len(made_up) :]
    return tuple(load_rules(each, months=options.months) for each in in_turn)  # type: ignore[arg-type]


def _stored_opponent(plan: Plan, files: TrainingFiles) -> PlayerSpec | None:
    if plan.against is None:
        return None
    spec = PlayerSpec.from_dict(plan.against)
    try:
        for rules in plan.rule_sets:
            check_version(spec, rules)
        check_unedited(spec)
    except InputError:
        start = f" and --start {files.weights}" if files.weights.exists() else ""
        raise InputError(f"{spec.name} has changed since this training began: give a new --out{start}") from None
    return spec


def _blaming(opponent: PlayerSpec | None, steps: Iterator[int]) -> Iterator[int]:
    try:
        yield from steps
    except Exception as error:
        if opponent is None or opponent.form == Form.BUILTIN or isinstance(error, InputError | OSError):
            raise
        raise InputError(f"{opponent.name} failed: {describe_fault(error, ())}") from error


def _policies(spec: PlayerSpec | None, plan: Plan) -> list[Policy]:
    """A new copy of the opponent for each of the plan's rule sets; none for self-play."""
    if spec is None:
        return []
    player = None if spec.form == Form.COMMAND or spec.requirements else load_player(spec)
    if policies := [policy for rules in plan.rule_sets if player and (policy := player.policy(rules))]:
        return policies
    raise InputError(f"--against takes a built-in or a bot in numba, and {spec.name} is neither; see docs/numba.md")


def _result(training: Training, files: TrainingFiles) -> TrainingResult:
    plan = training.plan
    yardstick = plan.against["name"] if plan.against else "greedy"
    return TrainingResult(
        files.weights, plan.rule_sets[0], plan.seed, training.rounds, plan.rounds, yardstick, tuple(training.curve)
    )
