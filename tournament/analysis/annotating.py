"""What `champion` makes of each decision of a match, from what the deciding player could see."""

from collections.abc import Callable
from typing import Any

import numpy as np

from koikoi.strategies.champion import Champion
from koikoi.tournament.reports.replay.frames import Annotation, Candidate, Frame, Replay
from koikoi.tournament.store.records.record import Decision, MatchRecord

MATCH_SIMS = 4000


def annotate(decision: Decision, analyser: Champion) -> Annotation:
    event = len(decision.observation.history)
    analyser.rng = np.random.default_rng([decision.round, event])  # the same position always gets the same figures
    return Annotation(decision.round - 1, event, analyser.winning_chances(decision.observation))


def annotate_match(
    record: MatchRecord, analyser: Champion, progress: Callable[[int, int], object] = lambda done, total: None
) -> list[Annotation]:
    decisions, annotations = list(record.decisions()), []
    progress(0, len(decisions))
    for decision in decisions:
        annotations.append(annotate(decision, analyser))
        progress(len(annotations), len(decisions))
    return annotations


def analysis_json(replay: Replay) -> dict[str, Any]:
    """The decisions and the costliest mistakes of an annotated replay."""
    decisions = {index: _decision_json(frame, frame.made) for index, frame in enumerate(replay.frames) if frame.made}
    return {"decisions": list(decisions.values()), "mistakes": [decisions[index] for index in replay.mistakes]}


def _decision_json(frame: Frame, made: Candidate) -> dict[str, Any]:
    in_legal_order = sorted(frame.candidates, key=lambda candidate: candidate.action.code)
    return {
        "round": frame.round + 1,
        "turn": frame.turn,
        "seat": frame.seat,
        "position": frame.observation and frame.observation.to_text(),
        "action": str(made.action),
        "best": str(frame.candidates[0].action),
        "loss": round(frame.loss, 4),
        "chances": {str(action): round(chance, 4) for action, chance in in_legal_order},
    }
