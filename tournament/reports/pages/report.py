"""The report page of a run."""

import os
from collections.abc import Iterator
from datetime import date
from typing import Any

from koikoi.tournament.reports.pages import charts
from koikoi.tournament.reports.pages.rendering import write_page
from koikoi.tournament.reports.pages.replay import packed
from koikoi.tournament.reports.replay.frames import Replay
from koikoi.tournament.reports.summary import duel, remarks
from koikoi.tournament.reports.summary.figures import PlayerStanding
from koikoi.tournament.reports.summary.summary import Summary
from koikoi.tournament.store import Store
from koikoi.tournament.store.records.stored import StoredRecords

_SMALL_FIELD = 10  # in a larger one, best wins would double the page's cost for little


def write_report(store: Store, path: str | os.PathLike[str], standings: Summary | None = None) -> None:
    """Write a run's report, finished or not, as a page that needs no other file.

    Pass the store's `standings` if you have them already, or to choose the anchor.
    """
    standings = standings or Summary(store)
    ranking, records = ranking_values(standings), StoredRecords(store)
    names = [player.name for player in ranking["shown"]]
    write_page(
        "report.html",
        path,
        run=standings.config,
        today=date.today(),
        duel=duel,
        colour_of=charts.colour_of,
        # Of two players, the second's leads only mirror the first's.
        lead_charts=charts.lead_charts(
            names[:1] if len(standings.players) == 2 else names, standings.meetings.values()
        ),
        matches={
            f"match-{number}": packed(Replay(records.match(number), luck=standings.luck))
            for number in set(_telling(standings, ranking["shown"]))
        },
        path_charts=charts.path_charts(standings.tuning) if standings.tuning else [],
        has_report=True,
        public=standings.public,
        **ranking,
    )


def ranking_values(standings: Summary) -> dict[str, Any]:
    """What report-ranking.html is rendered from."""
    shown = standings.ranked + ([] if standings.public else standings.unranked)  # old versions would crowd a season
    return {
        "standings": standings,
        "shown": shown,
        "places": standings.places,
        "remarks": remarks,
        "colours": {each.name: charts.colour_of(index) for index, each in enumerate(shown[: charts.COLOURS])},
        "ranking_chart": charts.ranking_chart(shown, standings.anchor_elo) if len(standings.players) > 2 else None,
        "history_chart": charts.history_chart(shown, standings.history, standings.anchor_elo),
    }


def _telling(standings: Summary, players: list[PlayerStanding]) -> Iterator[int]:
    """The numbers of the matches that the page carries."""
    if standings.public and not standings.config.secret:  # every pairing gets the same deals, a newcomer's too
        return
    for player in players:
        if player.worst_loss:
            yield player.worst_loss.match
        if player.best_win and (len(players) <= _SMALL_FIELD or not player.worst_loss):
            yield player.best_win.match
    yield from {group.player: group.match for group in reversed(standings.forfeits)}.values()
