"""A run as entrants may see it. Every view reads the store, so what is withheld here reaches none of them."""

import dataclasses
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PureWindowsPath

from koikoi.tournament.config.lineup import Span
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.store.batch import Forfeit
from koikoi.tournament.store.store import Store


class PublicStore(Store):
    """Open it to read only. It has no folder, command line or traceback, and gives no seed to show."""

    def __init__(self, path: Path, resources: ExitStack, *, write: bool) -> None:
        super().__init__(path, resources, write=write)
        self.folder, self.config = Path("RUN"), _without_paths(self.config)
        self.withdrawals = {  # a reason ends with the name of an exception, which a bot chooses
            player: dataclasses.replace(each, reason=each.reason.partition(" (")[0])
            for player, each in self.withdrawals.items()
        }

    @property
    def shown_seed(self) -> None:
        return None

    def _forfeits(self, span: Span) -> Iterator[Forfeit]:
        for each in super()._forfeits(span):
            yield dataclasses.replace(each, reason=each.reason.partition(":")[0], detail="", command="")


def _without_paths(config: RunConfig) -> RunConfig:
    """A player that is named as it was typed, with a path, is known by its first word and its number."""
    entered = [spec.name for spec in config.players]
    names = [
        f"{PureWindowsPath(spec.name.split(':')[0]).name} #{entered.index(spec.name) + 1}"
        if spec.name_is_typed and {"/", "\\"} & set(spec.name)
        else spec.name
        for spec in config.players
    ]
    players = tuple(dataclasses.replace(spec, name=name) for spec, name in zip(config.players, names, strict=True))
    return dataclasses.replace(config, players=players, command="", tuning=None)
