"""The report page of a run."""

import os
from collections.abc import Iterator

from koikoi.tournament.reports.pages import charts
from koikoi.tournament.reports.pages.rendering import write_page
from koikoi.tournament.reports.pages.replay import packed
from koikoi.tournament.reports.pages.tuning_charts import path_charts
from koikoi.tournament.reports.replay.frames import Replay
from koikoi.tournament.reports.summary import Summary, duel, remarks
from koikoi.tournament.store import Store
from koikoi.tournament.store.records.stored import StoredRecords

_SMALL_FIELD = 10  # in a larger one, best wins would double the page's cost for little


def write_report(store: Store, path: str | os.PathLike[str], standings: Summary | None = None) -> None:
    """Write a run's report, finished or not, as a page that needs no other file.

    Pass the store's `standings` if you have them already, or to choose the anchor.
    """
    standings = standings or Summary(store)
    names, records = [player.name for player in standings.players], StoredRecords(store)
    sides = (side for pairing in standings.pairings for side in (pairing, pairing.reversed()))
    write_page(
        "report.html",
        path,
        standings=standings,
        run=standings.config,
        places={name: place for place, name in enumerate(names)},
        meetings={side.players: side for side in sides if side.matches},
        remarks=remarks,
        duel=duel,
        colour_of=charts.colour_of,
        colours=charts.COLOURS,
        ranking_chart=charts.ranking_chart(standings.players, standings.anchor_elo),
        history_chart=charts.history_chart(standings.players, standings.history, standings.anchor_elo),
        # Of two players, the second's leads only mirror the first's.
        lead_charts=charts.lead_charts(names[:1] if len(names) == 2 else names, standings.pairings),
        matches={
            f"match-{number}": packed(Replay(records.match(number), luck=standings.luck))
            for number in set(_telling(standings))
        },
        path_charts=path_charts(standings.tuning) if standings.tuning else [],
        has_report=True,
    )


def _telling(standings: Summary) -> Iterator[int]:
    """The numbers of the matches that the page carries."""
    for player in standings.players:
        if player.worst_loss:
            yield player.worst_loss.match
        if player.best_win and (len(standings.players) <= _SMALL_FIELD or not player.worst_loss):
            yield player.best_win.match
    yield from {group.player: group.match for group in reversed(standings.forfeits)}.values()
