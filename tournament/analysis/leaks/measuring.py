"""What each of a player's decisions gave up, and the sums of that."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from koikoi.engine.actions import Action
from koikoi.strategies.champion import Champion
from koikoi.tournament.analysis.annotating import annotate
from koikoi.tournament.analysis.leaks import kinds
from koikoi.tournament.ratings.scale import Z95
from koikoi.tournament.reports.summary.leaks import Example, Loss
from koikoi.tournament.store.records import MatchRecord

_LEAST_MATCHES = 5  # for an interval


@dataclass(frozen=True)
class Disagreement:
    """A decision at which the analyser prefers another action. With noise, `loss` may be negative."""

    index: int
    """Among the match's decisions."""
    better: Action
    loss: float
    kind: str
    stage: str
    score: str


def disagreements(record: MatchRecord, player: str, analyser: Champion, _host: object) -> list[Disagreement]:
    """An executor's task."""
    seat, found = record.names.index(player), []
    for index, decision in enumerate(record.decisions()):
        obs = decision.observation
        if decision.seat == seat and len(obs.legal_actions) > 1:
            # Seeded by the position, so that no figure depends on the workers, the sample or the kind of source.
            analyser.rng = np.random.default_rng(zlib.crc32(str(obs).encode()))
            if improvement := analyser.improve_on(obs, decision.action):
                better, loss = improvement
                kind = kinds.kind_of(obs, decision.action, better)
                found.append(Disagreement(index, better, loss, kind, kinds.stage_of(obs), kinds.score_of(obs)))
    return found


def example_of(source: Path, record: MatchRecord, found: Disagreement, analyser: Champion) -> Example:
    """Valued afresh, because the costliest of many figures owes something to noise."""
    *earlier, decision = islice(record.decisions(), found.index + 1)
    return Example(
        source=str(source),
        record=record,
        decision=decision,
        step=1 + sum((each.round, each.turn) == (decision.round, decision.turn) for each in earlier),
        better=found.better,
        annotation=annotate(decision, analyser),
    )


def grouped(
    matches: Sequence[Sequence[Disagreement]], key: Callable[[Disagreement], str]
) -> dict[str, list[list[Disagreement]]]:
    """For each class, what every match has of it."""
    groups: dict[str, list[list[Disagreement]]] = defaultdict(lambda: [[] for _ in matches])
    for index, found in enumerate(matches):
        for each in found:
            groups[key(each)][index].append(each)
    return groups


def loss_of(matches: Sequence[Sequence[Disagreement]]) -> Loss:
    """The match is the unit of evidence."""
    sums, decisions = np.array([sum(each.loss for each in found) for found in matches], float), sum(map(len, matches))
    mean, size = float(sums.mean()), len(sums)
    if size < _LEAST_MATCHES:
        return Loss(decisions, mean, None, None)
    student = Z95 + (Z95**3 + Z95) / (4 * (size - 1))  # the first terms of its series
    margin = student * float(sums.std(ddof=1)) / size**0.5
    return Loss(decisions, mean, mean - margin, mean + margin)
