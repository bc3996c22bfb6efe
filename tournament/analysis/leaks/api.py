"""Finding leaks from Python. The arguments are the flags of `koikoi analyze --player`."""

import heapq
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

from koikoi.engine.errors import check_range
from koikoi.strategies.champion import Champion
from koikoi.strategies.network.coverage import untrained_warning
from koikoi.tournament.analysis.leaks import kinds
from koikoi.tournament.analysis.leaks.measuring import Disagreement, disagreements, example_of, grouped, loss_of
from koikoi.tournament.analysis.leaks.sampling import sample_matches
from koikoi.tournament.executors.config import ExecutorConfig
from koikoi.tournament.reports.summary.leaks import Leak, LeakSummary
from koikoi.tournament.store.records import MatchRecord

Location = str | os.PathLike[str]
Found = list[Disagreement]

DEFAULT_MATCHES, DEFAULT_SIMS = 100, 400
_MOST_MATCHES = 10_000  # their records are held in memory
_MOST_SIMS = 1_000_000
_EXAMPLES, _EXAMPLE_DEPTH = 3, 10  # for a leak; and how many times the simulations each gets


class Leaks(LeakSummary):
    """Where a player gives up its chance to win. `print` gives the report."""

    def __str__(self) -> str:
        from koikoi.tournament.reports.terminal.leaks import leaks_text  # rich is slow to import

        return leaks_text(self)

    __repr__ = __str__


def find_leaks(
    sources: Location | Iterable[Location],
    player: str,
    *,
    matches: int = DEFAULT_MATCHES,
    sims: int = DEFAULT_SIMS,
    weights: Location | None = None,
    workers: int | None = None,
    html: Location | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Leaks:
    """Analyse a sample of `player`'s matches in runs or record files. `progress` is told how many are done."""
    paths = list(dict.fromkeys(map(Path, [sources] if isinstance(sources, str | os.PathLike) else sources)))
    check_range("the number of matches", matches, 1, _MOST_MATCHES)
    check_range("sims", sims, 1, _MOST_SIMS)
    executor_config, weights_file = ExecutorConfig(workers), None if weights is None else Path(weights)
    sample, available = sample_matches(paths, player, matches)
    analyser, rule_sets = Champion(sims, weights_file), {record.rules for _, record in sample}
    for rules in rule_sets:
        _ = analyser.policy(rules).address  # compiled and loaded here, for the workers to inherit
    found: list[Found] = []
    with executor_config.open(tasks=len(sample)) as executor:
        progress(0, len(sample))
        for each in executor.map(partial(disagreements, record, player, analyser) for _, record in sample):
            found.append(each)
            progress(len(found), len(sample))
    by_kind, stages, scores = (grouped(found, attrgetter(key)) for key in ("kind", "stage", "score"))
    leaks = [_leak(*group, sample, Champion(_EXAMPLE_DEPTH * sims, weights_file)) for group in by_kind.items()]
    result = Leaks(
        **vars(loss_of(found)),
        player=player,
        matches=len(sample),
        matches_available=available,
        sims=sims,
        leaks=tuple(sorted(leaks, key=lambda leak: (-leak.loss_per_match, leak.kind))),
        by_stage={stage: loss_of(stages[stage]) for stage in kinds.STAGES},
        by_score={score: loss_of(scores[score]) for score in kinds.SCORES},
        warnings=tuple(sorted(filter(None, {untrained_warning(rules, weights_file) for rules in rule_sets}))),
    )
    if html is not None:
        from koikoi.tournament.reports.pages.leaks import write_leaks

        write_leaks(result, html)
    return result


def _leak(kind: str, matches: Sequence[Found], sample: Sequence[tuple[Path, MatchRecord]], analyser: Champion) -> Leak:
    # Pairings share deals, so a position may recur. It then has the very same figures, and is shown once.
    places = {each: match for match, found in zip(sample, matches, strict=True) for each in found}
    costliest = heapq.nlargest(_EXAMPLES, places, key=attrgetter("loss"))
    examples = sorted((example_of(*places[each], each, analyser) for each in costliest), key=lambda each: -each.loss)
    return Leak(**vars(loss_of(matches)), kind=kind, examples=tuple(each for each in examples if each.loss > 0))
