"""What `champion` makes of each decision of a match, from what the deciding player could see."""

from typing import Any

import numpy as np

from koikoi.strategies.champion import Champion
from koikoi.tournament.reports.replay.annotations import Annotation
from koikoi.tournament.reports.replay.story import Choice, Step, Story
from koikoi.tournament.store.records.record import Decision


def annotate(decision: Decision, analyser: Champion) -> Annotation:
    event = len(decision.observation.history)
    analyser.rng = np.random.default_rng([decision.round, event])  # the same position always gets the same figures
    return Annotation(decision.round - 1, event, analyser.winning_chances(decision.observation))


def analysis_json(story: Story) -> dict[str, Any]:
    """The decisions and the costliest mistakes of an annotated story."""
    decisions = {index: _decision_json(step, step.made) for index, step in enumerate(story.steps) if step.made}
    return {"decisions": list(decisions.values()), "mistakes": [decisions[index] for index in story.mistakes]}


def _decision_json(step: Step, made: Choice) -> dict[str, Any]:
    in_legal_order = sorted(step.choices, key=lambda choice: choice.action.code)
    return {
        "round": step.round + 1,
        "turn": step.turn,
        "seat": step.seat,
        "action": str(made.action),
        "best": str(step.choices[0].action),
        "loss": round(step.loss, 4),
        "chances": {str(action): round(chance, 4) for action, chance in in_legal_order},
    }
