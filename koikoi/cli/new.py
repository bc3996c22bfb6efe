"""`koikoi new`."""

import argparse
import keyword
import os
import re
import unicodedata
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.text import command_line, printable

_TEMPLATE = '''\
"""A Koi-Koi bot. docs/bots.md lists all that `obs` knows."""

from koikoi import Action, Kind, Observation, Phase, Strategy

WORTH = {Kind.BRIGHT: 8, Kind.ANIMAL: 3, Kind.RIBBON: 3, Kind.PLAIN: 1}


class MyBot(Strategy):
    """Takes the best cards in sight, and calls koi-koi on a small yaku while there is time to improve it."""

    def __init__(self, stop_at: int = 3) -> None:  # a parameter: add :stop_at=5 after the file's name
        self.stop_at = stop_at

    def act(self, obs: Observation) -> Action:
        if obs.phase == Phase.STOP_OR_CALL:
            bold = obs.stop_points < self.stop_at and len(obs.hand) >= 4
            return Action("koikoi" if bold else "stop")
        # Draw all randomness from self.rng, so that a seed replays the match. Here it breaks ties.
        return max(obs.legal_actions, key=lambda action: self.value(obs, action) + self.rng.random())

    def value(self, obs: Observation, action: Action) -> int:
        if captured := obs.captures(action):
            return sum(WORTH[card.kind] for card in captured)
        return -WORTH[action.card.kind] if action.card else 0  # it would lie on the field for the opponent
'''
_BATCH_TEMPLATE = '''\
"""A Koi-Koi bot that decides in many matches at once. docs/reinforcement-learning.md describes the arrays."""

import numpy as np

from koikoi import Action, Batch, BatchStrategy, Cards, Kind

WORTH = {Kind.BRIGHT: 8, Kind.ANIMAL: 3, Kind.RIBBON: 3, Kind.PLAIN: 1}


class MyBot(BatchStrategy):
    """A network of one layer, set by hand: it takes the best cards in sight, and always stops."""

    def __init__(self) -> None:  # once in a process, and not for each match: load your weights here
        worth = np.array([WORTH[card.kind] for card in Cards.from_bits(2**48 - 1)])
        same_month = np.arange(48)[:, None] // 4 == np.arange(48) // 4
        self.weights, self.bias = np.zeros((412, 52), np.float32), np.zeros(52, np.float32)
        self.weights[48:96, :48] = same_month * (worth[:, None] + 2 * worth)  # from the field's cards to the actions
        self.bias[:48], self.bias[Action("stop").code] = -worth, 1

    def act_many(self, batch: Batch) -> np.ndarray:
        # A row's answer must depend on that row alone. For chance, each row has a number in batch.random.
        scores = batch.observation @ self.weights + self.bias
        return np.where(batch.action_mask, scores, -np.inf).argmax(axis=1)
'''
_NAMES_IN_USE = {"Action", "Batch", "BatchStrategy", "Cards", "Kind", "Observation", "Phase", "Strategy", "WORTH"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="the file to write, as in bots/mine.py; it must not exist")
    parser.add_argument("--batch", action="store_true", help="a bot that decides in many matches at once")


def run(arguments: argparse.Namespace) -> int:
    path, template = _file_path(arguments.path), _BATCH_TEMPLATE if arguments.batch else _TEMPLATE
    try:
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(template.replace("MyBot", _class_name(path.stem)))
    except FileExistsError:
        raise InputError(f"{path} exists already; choose another name") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    player = _as_player(path)
    print(f"Wrote {printable(str(path))}. Next:")
    print(" ", printable(command_line("check", player)))
    print(" ", printable(command_line("tournament", player, "greedy", "random")))
    return 0


def _file_path(text: str) -> Path:
    path = Path(os.path.expanduser(text))
    if text.endswith(("/", os.sep)) or os.path.isdir(path):
        raise InputError(f"{text!r} is a folder: name the file too, as in {path / 'mine.py'}")
    if path.suffix.lower() not in ("", ".py"):
        raise InputError(f"{text} must end in .py; for other languages, see docs/protocol.md")
    return path if path.suffix else path.with_suffix(".py")


def _class_name(stem: str) -> str:
    words = re.findall(r"[A-Za-z0-9]+", unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode())
    name = "".join(word[0].upper() + word[1:] for word in words)
    return name if name.isidentifier() and not keyword.iskeyword(name) and name not in _NAMES_IN_USE else "MyBot"


def _as_player(path: Path) -> str:
    text = f"./{path}" if str(path).startswith("-") else str(path)
    return f"mine={text}" if "=" in text else text  # or what precedes its own = would be taken for the name
