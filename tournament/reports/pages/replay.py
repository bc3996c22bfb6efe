"""The replay page, and the data that its viewer reads."""

import base64
import json
import os
import zlib
from collections.abc import Iterable
from typing import Any

from koikoi.engine.public_facts import Outcome
from koikoi.tournament.reports.pages.rendering import write_page
from koikoi.tournament.reports.replay.annotations import Annotation
from koikoi.tournament.reports.replay.story import Step, Story
from koikoi.tournament.reports.replay.words import yaku_words
from koikoi.tournament.store.records.record import MatchRecord


def write_replay(
    record: MatchRecord, path: str | os.PathLike[str], annotations: Iterable[Annotation] | None = None
) -> None:
    """Write one match as a page that needs no other file."""
    story = Story(record, annotations, luck=True)
    write_page(
        "replay.html", path, names=story.names, matches={f"match-{story.number}": packed(story)}, has_report=False
    )


def packed(story: Story) -> str:
    """JSON, deflated and in base 64. A step is much like the last, so this takes a small part of the room."""
    match = {
        "title": f"Match {story.number}",
        "names": story.names,
        "rules": str(story.rules),
        "steps": [_step(step) for step in story.steps],
        "rounds": [_round(start, outcome) for start, outcome in zip(story.starts, story.outcomes, strict=True)],
        "mistakes": story.mistakes,
    }
    text = json.dumps(match, separators=(",", ":"), check_circular=False)
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _step(step: Step) -> dict[str, Any]:
    """A set of cards is its bits, which table.js turns into names."""
    scene = step.scene
    return {
        "round": step.round,
        "where": step.where + (f" · points ×{scene.multiplier}" if scene.multiplier > 1 else ""),
        "seat": step.seat,
        "text": step.text,
        "dealer": scene.dealer,
        "hands": [hand.bits for hand in scene.hands],
        "piles": [pile.bits for pile in scene.piles],
        "field": scene.field.bits,
        "pending": [scene.pending.name] if scene.pending else [],
        "stock": scene.stock_size,
        "yaku": [yaku_words(yaku) for yaku in scene.yaku],
        "calls": scene.calls,
        "score": scene.score,
        "marked": step.marked.bits,
        "chances": [
            {
                "action": str(choice.action),
                "card": choice.action.card and choice.action.card.name,
                "chance": round(choice.chance, 5),
                "made": choice == step.made,
            }
            for choice in step.choices
        ],
        "loss": round(step.loss, 5),
        "luck": [f"{share:+z.0%}" for share in step.luck],
        "mistake": step.is_mistake,
    }


def _round(start: int, outcome: Outcome | None) -> dict[str, Any]:
    if outcome is None:
        return {"start": start, "winner": None, "points": "…", "summary": "unfinished"}
    first, second = outcome.points
    return {
        "start": start,
        "winner": None if first == second else int(second > first),
        "points": f"+{max(first, second)}" if first or second else "–",
        "summary": yaku_words(outcome.yaku[0] | outcome.yaku[1]) or outcome.ending,
    }
