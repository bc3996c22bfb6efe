"""What an analysis says of a match's decisions."""

from collections.abc import Mapping
from dataclasses import dataclass

from koikoi.engine.actions import Action


@dataclass(frozen=True)
class Annotation:
    """The worth of each choice at one decision."""

    round: int
    """The round's index in the match, from 0."""
    event: int
    """The index in `Round.history` of the action that was taken."""
    chances: Mapping[Action, float]
    """The deciding player's chance to win the match after each legal action, from 0 to 1."""
