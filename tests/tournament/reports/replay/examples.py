"""Matches and annotations for the viewers' tests."""

import random

from koikoi import Match
from koikoi.tournament.reports.replay.frames import Annotation
from koikoi.tournament.store.records import MatchRecord

HOSTILE_NAMES = (
    "<b>x</b>",
    "</script><script>throw 1</script>",
    "$x$",
    "[red]x[/]",
    "\x1b[2Jx\u202e",
    '"><img src=x>{{7*7}}',
    "花札の達人" * 6,
    "שחקן",
    "W" * 60,
)


def random_record(rules="classic", *, seed=1, months=3, moves=10_000, names=("north", "south"), forfeit=None):
    match, rng = Match(rules, seed=seed, months=months), random.Random(seed)
    for _ in range(moves):
        if match.is_over:
            break
        match.apply(rng.choice(match.legal_actions))
    points = tuple(each.outcome.points for each in match.rounds if each.is_over)
    return MatchRecord(names=names, rules=match.round.rules, rounds=match.rounds, points=points, forfeit=forfeit)


def annotation(record, round, event, loss):
    """At one decision, the move made has a chance of 40 %, and each other `loss` more."""
    played = record.rounds[round]
    position, made = played.rewound(), played.history[event].action
    for earlier in played.history[:event]:
        if earlier.action:
            position.apply(earlier.action)
    return Annotation(round, event, {action: 0.4 + loss * (action is not made) for action in position.legal_actions})


def annotated_record(**settings):
    """Its costliest mistake opens round 3, the next opens round 2, and the first move of all is no mistake."""
    record = random_record(**settings)
    return record, [annotation(record, index, 0, loss) for index, loss in enumerate((-0.1, 0.05, 0.25))]
