"""Self-contained HTML pages: a run's report, and a match's replay."""

from koikoi.tournament.reports.pages.replay import write_replay
from koikoi.tournament.reports.pages.report import write_report

__all__ = ["write_replay", "write_report"]
