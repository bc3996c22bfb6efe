"""What a player does in one position, beside what `champion` makes of each action."""

from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from koikoi.engine.actions import Action
from koikoi.engine.errors import InputError, check_range
from koikoi.engine.observation import Observation, require_legal
from koikoi.engine.rules_file import RulesLike
from koikoi.engine.seeds import MAX_SEED
from koikoi.strategies.champion import Champion
from koikoi.strategies.loading.faults import describe_fault
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.notes import Note, listening
from koikoi.strategies.players.parsing import PlayerLike, parse_players
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.strategies.search.toolkit import sample_worlds
from koikoi.tournament.analysis.reasons import reason_for
from koikoi.tournament.reports.replay.words import note_lines

if TYPE_CHECKING:
    from rich.console import RenderableType


@dataclass(frozen=True, repr=False)
class Hint:
    observation: Observation
    player: str
    action: Action
    chances: dict[Action, float]
    """The chance to win the match after each legal action, by `champion`, best first. A draw counts a half."""
    notes: list[Note]
    """The player's own, each with a `text` and `values`."""

    def to_json(self) -> dict[str, Any]:
        chances = {str(action): round(chance, 4) for action, chance in self.chances.items()}
        return {"action": str(self.action), "chances": chances, "notes": [note._asdict() for note in self.notes]}

    def parts(self, width: int = 80) -> list["RenderableType"]:
        """The board, the choice with its notes, and a row for each action, for a rich console."""
        from rich.table import Column  # rich is slow to import, and every bot imports this file

        from koikoi.tournament.reports.terminal.board import draw_board
        from koikoi.tournament.reports.terminal.layout import bare_table, figure_columns, plain

        obs, (world,) = self.observation, sample_worlds(self.observation, 1, np.random.default_rng(0))
        names = [self.player if seat == obs.seat else "opponent" for seat in range(2)]
        marked = [self.action.card] if self.action.card else []
        board = draw_board(world, names, bottom=obs.seat, hidden=1 - obs.seat, marked=marked, width=width)
        notes = [plain(f"  {line}") for note in self.notes for line in note_lines(*note)]
        table = bare_table(Column("action", no_wrap=True), *figure_columns("wins"), Column("what it does"))
        for action, chance in self.chances.items():
            cells = str(action), f"{chance:.1%}", reason_for(obs, action)
            table.add_row(*map(plain, cells), style="bold" if action is self.action else "")
        return [board, "", plain(f"{self.player}: {self.action}", "bold"), *notes, "", table]

    def __repr__(self) -> str:
        from koikoi.tournament.reports.terminal.layout import as_text

        return as_text(self.parts())


def hint(
    position: Observation | str, player: PlayerLike | None = None, *, rules: RulesLike | None = None, seed: int = 0
) -> Hint:
    """Ask a player about a position, which may be its text. With no player, the action is the one with the best chance.

    `rules` are those of a text that does not name them. `seed` gives the random numbers of the player and the search.
    """
    if isinstance(position, Observation) and rules is not None:
        raise InputError("an Observation has its rules already; to try others, pass its to_text()")
    obs = position if isinstance(position, Observation) else Observation.from_text(position, rules)
    analyser = Champion()
    analyser.rng = np.random.default_rng(check_range("the seed", seed, 0, MAX_SEED))
    chances = dict(sorted(analyser.winning_chances(obs).items(), key=lambda item: -item[1]))
    if player is None:
        return Hint(obs, "champion", next(iter(chances)), chances, [])
    (spec,), notes = parse_players([player]), list[Note]()
    return Hint(obs, spec.name, _ask(spec, obs, seed, notes), chances, notes)


def _ask(spec: PlayerSpec, obs: Observation, seed: int, notes: list[Note]) -> Action:
    """The move of a player whose match and round begin at `obs`."""
    with closing(load_player(spec)) as loaded:
        loaded.policy(obs.rules)  # refuses rules that the player does not play
        try:
            strategy = loaded.create(np.random.default_rng(seed))
            strategy.start_match(obs)
            strategy.start_round(obs)
            with listening(notes.append):
                return require_legal(strategy.act(obs), obs.legal_actions)
        except (Exception, SystemExit) as error:
            fault = describe_fault(error, {file.path for file in spec.files})
            raise InputError(f"{spec.name} failed: {fault}") from error
