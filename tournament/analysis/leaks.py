"""Where a player gives up its chance to win, over many matches. docs/analysis.md gives the method."""

import heapq
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from koikoi.engine.errors import check_range
from koikoi.strategies.champion import Champion
from koikoi.strategies.network.weights import untrained_warning
from koikoi.tournament.analysis import kinds
from koikoi.tournament.analysis.annotating import annotate
from koikoi.tournament.analysis.sampling import sample_matches
from koikoi.tournament.executors import ExecutorConfig
from koikoi.tournament.ratings.scale import Z95
from koikoi.tournament.reports.leaks import Example, Leak, Leaks, Loss
from koikoi.tournament.store.records import MatchRecord
from koikoi.tournament.store.records.sources import is_run

Location = str | os.PathLike[str]

DEFAULT_MATCHES, DEFAULT_SIMS = 100, 400
_MOST_MATCHES = 10_000  # their records are held in memory
_MOST_SIMS = 1_000_000
_EXAMPLES, _EXAMPLE_DEPTH = 3, 10  # for a leak; and how many times the simulations each gets
_LEAST_MATCHES = 5  # for an interval


class _Disagreement(NamedTuple):
    """A decision at which the analyser prefers another action. With noise, `loss` may be negative."""

    number: int
    """Among the match's decisions, from 0."""
    loss: float
    kind: str
    stage: str
    score: str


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
    executor_config, weights_file = ExecutorConfig(workers=workers), None if weights is None else Path(weights)
    sample, available = sample_matches(paths, player, matches)
    analyser, rule_sets = Champion(sims, weights_file), {record.rules for _, record in sample}
    for rules in rule_sets:
        _ = analyser.policy(rules).address  # compiled and loaded here, for the workers to inherit
    found: list[list[_Disagreement]] = []
    with executor_config.open(tasks=len(sample)) as executor:
        progress(0, len(sample))
        for each in executor.map(partial(_disagreements, record, player, analyser) for _, record in sample):
            found.append(each)
            progress(len(found), len(sample))
    deeper = Champion(_EXAMPLE_DEPTH * sims, weights_file)
    leaks = [_leak(kind, found, sample, deeper) for kind in {each.kind for match in found for each in match}]
    result = Leaks(
        **vars(_loss(found)),
        player=player,
        matches=len(sample),
        matches_available=available,
        sims=sims,
        leaks=tuple(sorted(leaks, key=lambda leak: (-leak.loss_per_match, leak.kind))),
        by_stage={stage: _loss(_having(found, "stage", stage)) for stage in kinds.STAGES},
        by_score={score: _loss(_having(found, "score", score)) for score in kinds.SCORES},
        warnings=tuple(sorted(filter(None, {untrained_warning(rules, weights_file) for rules in rule_sets}))),
    )
    if html is not None:
        from koikoi.tournament.reports.pages.leaks import write_leaks

        write_leaks(result, html)
    return result


def _disagreements(record: MatchRecord, player: str, analyser: Champion, _host: object) -> list[_Disagreement]:
    """Go over a player's decisions in one match, as an executor's task."""
    seat, found = record.names.index(player), []
    for number, decision in enumerate(record.decisions()):
        obs = decision.observation
        if decision.seat == seat and len(obs.legal_actions) > 1:
            # Seeded by the position, so that no figure depends on the workers, the sample or the kind of source.
            analyser.rng = np.random.default_rng(zlib.crc32(obs.to_text().encode()))
            if improvement := analyser.improve_on(obs, decision.action):
                better, loss = improvement
                kind = kinds.kind_of(obs, decision.action, better)
                found.append(_Disagreement(number, loss, kind, kinds.stage_of(obs), kinds.score_of(obs)))
    return found


def _having(found: list[list[_Disagreement]], key: str, value: str) -> list[list[_Disagreement]]:
    return [[each for each in match if getattr(each, key) == value] for match in found]


def _loss(found: list[list[_Disagreement]]) -> Loss:
    """The mean loss with its interval, for which the match is the unit of evidence."""
    sums, decisions = np.array([sum(each.loss for each in match) for match in found], float), sum(map(len, found))
    mean, size = float(sums.mean()), len(sums)
    if size < _LEAST_MATCHES:
        return Loss(decisions, mean, None, None)
    student = Z95 + (Z95**3 + Z95) / (4 * (size - 1))  # the first terms of its series
    margin = student * float(sums.std(ddof=1)) / size**0.5
    return Loss(decisions, mean, mean - margin, mean + margin)


def _leak(
    kind: str, found: list[list[_Disagreement]], sample: Sequence[tuple[Path, MatchRecord]], analyser: Champion
) -> Leak:
    found = _having(found, "kind", kind)
    # Pairings share deals, so a position may recur. It then has the very same figures, and is shown once.
    places = {each: place for place, match in zip(sample, found, strict=True) for each in match}
    costliest = heapq.nlargest(_EXAMPLES, places, key=attrgetter("loss"))
    examples = sorted((_example(*places[each], each, analyser) for each in costliest), key=lambda each: -each.loss)
    return Leak(**vars(_loss(found)), kind=kind, examples=tuple(each for each in examples if _shows(each, kind)))


def _shows(example: Example, kind: str) -> bool:
    """Whether the deeper search still finds this kind of fault there."""
    decision = example.decision
    return example.loss > 0 and kinds.kind_of(decision.observation, decision.action, example.best) == kind


def _example(source: Path, record: MatchRecord, found: _Disagreement, analyser: Champion) -> Example:
    """Valued afresh, because the costliest of many figures owes something to noise."""
    *earlier, decision = islice(record.decisions(), found.number + 1)
    return Example(
        source=str(source),
        in_run=is_run(source),
        record=record,
        decision=decision,
        step=1 + sum((each.round, each.turn) == (decision.round, decision.turn) for each in earlier),
        annotation=annotate(decision, analyser),
    )
