"""The page of a player's leaks, which carries the matches of its examples."""

import os

from koikoi.tournament.reports.leaks import Example, Leaks
from koikoi.tournament.reports.pages.rendering import write_page
from koikoi.tournament.reports.pages.replay import packed
from koikoi.tournament.reports.replay.frames import Replay


def write_leaks(summary: Leaks, path: str | os.PathLike[str]) -> None:
    examples = [example for leak in summary.leaks for example in leak.examples]
    sources = sorted({example.source for example in examples})

    def key(example: Example) -> str:
        """Two sources may both have a match of one number."""
        return f"match-{example.record.number}" + f"-{sources.index(example.source) + 1}" * (len(sources) > 1)

    replays = {
        name: Replay(record, [each.annotation for each in examples if key(each) == name])
        for name, record in {key(each): each.record for each in examples}.items()
    }

    def link(example: Example) -> str:
        start = replays[key(example)].starts[example.annotation.round]
        return f"#{key(example)}/{start + example.annotation.event}"

    matches = {name: packed(replay) for name, replay in replays.items()}
    write_page("leaks.html", path, summary=summary, link=link, sources=sources, matches=matches, has_report=True)
