"""How a run is going, and who is told."""

import logging
from dataclasses import dataclass
from pathlib import Path

from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings import SprtState


@dataclass(frozen=True)
class RunProgress:
    matches: int
    total: int
    duel: SprtState | None = None


class ProgressListener:
    """Follows a run. This one only passes notices to the logger "koikoi"."""

    report: Path | None = None
    """The run's page, once it has been written."""

    def notice(self, text: str) -> None:
        logging.getLogger("koikoi").warning("%s", text)

    def start(self, folder: Path, config: RunConfig) -> None:
        """The run is stored, and play begins."""

    def update(self, progress: RunProgress) -> None:
        pass

    def stop(self) -> None:
        """Play is over, finished or not."""
