"""A bot may open its files by relative paths, so it plays in the directory where it was entered."""

from contextlib import AbstractContextManager, chdir, nullcontext
from pathlib import Path

from koikoi.engine.actions import Action
from koikoi.engine.observation import Observation
from koikoi.strategies.base import Strategy
from koikoi.strategies.players.modules import is_folder
from koikoi.strategies.players.spec import Form, PlayerSpec


def directory_to_visit(spec: PlayerSpec) -> Path | None:
    """None if this process's own working directory will do."""
    directory = Path(spec.directory)
    is_python = spec.form not in (Form.COMMAND, Form.BUILTIN)
    return directory if is_python and is_folder(directory) and not directory.samefile(".") else None


def visit(directory: Path | None) -> AbstractContextManager[None]:
    return chdir(directory) if directory else nullcontext()


class Visitor(Strategy):
    """Changes directory for each call, since the other bot in the process may need another."""

    def __init__(self, strategy: Strategy, directory: Path) -> None:
        self._strategy, self._inside = strategy, chdir(directory)

    def act(self, obs: Observation) -> Action:
        with self._inside:
            return self._strategy.act(obs)

    def start_match(self, obs: Observation) -> None:
        with self._inside:
            self._strategy.start_match(obs)

    def start_round(self, obs: Observation) -> None:
        with self._inside:
            self._strategy.start_round(obs)

    def end_round(self, obs: Observation) -> None:
        with self._inside:
            self._strategy.end_round(obs)

    def end_match(self, obs: Observation) -> None:
        with self._inside:
            self._strategy.end_match(obs)
