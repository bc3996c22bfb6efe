"""`koikoi.train`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

from koikoi.engine.errors import InputError, check_range
from koikoi.engine.policy import Policy
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import choose_seed
from koikoi.strategies.greedy import GREEDY
from koikoi.strategies.loading.copies import check_unedited, check_version
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.network.weights import shipped_weights
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.strategies.players.spec import Form, PlayerSpec
from koikoi.strategies.training.plan import MAX_RULE_SETS, Plan, random_variants
from koikoi.strategies.training.trainer import Training
from koikoi.tournament.hosting.resources import cpu_count
from koikoi.tournament.training.files import TrainingFiles, begin, run

_DEFAULT_ROUNDS, _DEFAULT_RATE, _DEFAULT_RATE_FROM_WEIGHTS = 1_000_000, 0.004, 0.0005
_MOST_WORKERS = 32
_SHIPPED = "shipped"


@dataclass(frozen=True)
class TrainingResult:
    """A training, finished or under way."""

    weights: Path
    rules: Rules
    """The first rule set, under which the curve is measured."""
    seed: int
    rounds: int
    planned_rounds: int
    yardstick: str
    """The player that the curve is measured against."""
    curve: tuple[dict[str, float], ...]
    """Each point has `rounds`, `elo`, `elo_low` and `elo_high`."""


def train(
    out: str | os.PathLike[str] = "results/weights.npz",
    *,
    rules: RulesLike | Sequence[RulesLike] | None = None,
    months: int | None = None,
    variants: int | None = None,
    rounds: int | None = None,
    rate: float | None = None,
    seed: int | None = None,
    start: str | os.PathLike[str] | None = None,
    against: PlayerLike | None = None,
    workers: int | None = None,
    resume: bool = False,
    progress: Callable[[TrainingResult], object] = lambda _: None,
) -> TrainingResult:
    """Learn weights for `learned` and `champion`, as `koikoi train` does. `progress` is called after every step."""
    files = TrainingFiles(Path(out))
    if not files.weights.name or files.weights.is_dir():
        raise InputError(f"{out} is a folder: --out names the weights file, as in results/mine.npz")
    workers = check_range(
        "--workers", min(cpu_count(), _MOST_WORKERS) if workers is None else workers, 1, _MOST_WORKERS
    )
    if resume:
        options = {"rules": rules, "months": months, "variants": variants, "rounds": rounds, "rate": rate}
        options |= {"seed": seed, "start": start, "against": against}  # type: ignore[dict-item]
        if given := [f"--{name}" for name, value in options.items() if value is not None]:
            raise InputError(f"--resume follows the stored plan, so leave out {', '.join(given)}")
        if not files.checkpoint.exists():
            raise InputError(f"there is no training to resume: {files.checkpoint} is missing")
    else:
        seed, start = choose_seed(seed), _SHIPPED if start is None and against is not None else start
        opponent = None if against is None else parse_players([against])[0]
        plan = Plan(
            _rule_sets(rules, months, variants or 0, seed),
            _DEFAULT_ROUNDS if rounds is None else rounds,
            seed,
            (_DEFAULT_RATE if start is None else _DEFAULT_RATE_FROM_WEIGHTS) if rate is None else rate,
            opponent.to_dict() if opponent else None,
        )
        _policies(opponent, plan)  # a bad opponent must fail before anything is written
        start = shipped_weights(plan.rule_sets[0]) if start == _SHIPPED else start
        training = Training.begin(plan, None if start is None else Path(start))
    with files.locked():
        if resume:
            training = Training.from_checkpoint(files.checkpoint)
            opponent = _stored_opponent(training.plan, files)
        else:
            begin(training, files)
        progress(_result(training, files))
        rivals = partial(_policies, opponent, training.plan)
        yardstick = rivals()[0] if opponent else GREEDY
        with closing(training.steps(workers, rivals)) as steps:
            for _ in _blaming(opponent, run(training, files, steps, yardstick)):
                progress(_result(training, files))
    return _result(training, files)


def _rule_sets(
    rules: RulesLike | Sequence[RulesLike] | None, months: int | None, variants: int, seed: int
) -> tuple[Rules, ...]:
    """The named ones take turns with the made-up ones, and so keep half of the play."""
    named = list(rules or ["classic"]) if isinstance(rules, list | tuple | None) else [rules]
    made_up = random_variants(check_range("--variants", variants, 0, MAX_RULE_SETS // 2), seed)
    in_turn = [each for pair in zip(cycle(named), made_up) for each in pair] + named[len(made_up) :]
    return tuple(load_rules(each, months=months) for each in in_turn)  # type: ignore[arg-type]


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
