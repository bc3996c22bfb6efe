"""The page of a player's leaks, which carries the matches of its examples."""

import os
from collections import defaultdict

from koikoi.tournament.reports.pages.rendering import write_page
from koikoi.tournament.reports.pages.replay import packed
from koikoi.tournament.reports.replay.frames import Replay
from koikoi.tournament.reports.summary.leaks import Example, LeakSummary


def write_leaks(summary: LeakSummary, path: str | os.PathLike[str]) -> None:
    examples = [example for leak in summary.leaks for example in leak.examples]
    sources = sorted({example.source for example in examples})

    def key(example: Example) -> str:
        """Two sources may both have a match of one number."""
        return f"match-{example.record.number}" + f"-{sources.index(example.source) + 1}" * (len(sources) > 1)

    by_match = defaultdict(list)
    for example in examples:
        by_match[key(example)].append(example)
    replays = {name: Replay(own[0].record, [each.annotation for each in own]) for name, own in by_match.items()}

    def link(example: Example) -> str:
        start = replays[key(example)].starts[example.annotation.round]
        return f"#{key(example)}/{start + example.annotation.event}"

    matches = {name: packed(replay) for name, replay in replays.items()}
    write_page("leaks.html", path, summary=summary, link=link, sources=sources, matches=matches, has_report=True)
