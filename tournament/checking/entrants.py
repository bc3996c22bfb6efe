"""Many players checked at once: a table for the organiser, and a message for each author."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.cells import cell_len, set_cell_size

from koikoi.engine.errors import InputError
from koikoi.engine.text import printable
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.checking.checker import check_player
from koikoi.tournament.checking.findings import Findings, Problem
from koikoi.tournament.config.describing import new_run
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.hosting.failures import CANNOT_LOAD


@dataclass(frozen=True)
class Entrant:
    findings: Findings
    folder: str

    @property
    def message(self) -> str:
        """The findings, with the bot's files named as its author knows them."""
        return str(self.findings).replace(self.folder + os.sep, "") if self.folder else str(self.findings)


@dataclass(frozen=True)
class FieldFindings:
    entrants: Sequence[Entrant]

    @property
    def passed(self) -> bool:
        return all(each.findings.passed for each in self.entrants)

    def to_json(self) -> dict[str, Any]:
        players = [each.findings.to_json() | {"message": each.message} for each in self.entrants]
        return {"passed": self.passed, "players": players}

    def __str__(self) -> str:
        rows = [("Player", "Fit", "ms/move", "Problems"), *(_row(each.findings) for each in self.entrants)]
        width = max(cell_len(row[0]) for row in rows)
        table = [f"{set_cell_size(name, width)}  {fit:3}  {ms:>9}  {rest}".rstrip() for name, fit, ms, rest in rows]
        messages = [f"--- {each.findings.player} ---\n{each.message}" for each in self.entrants]
        return "\n\n".join([*messages, "\n".join(table)])


def check_players(
    players: Sequence[str], options: TournamentOptions, *, debug: bool, notify: Callable[[str], object]
) -> FieldFindings:
    """What is wrong with one player, even with its `bot.toml`, is a finding and stops no other's check."""
    new_run(options)  # a bad flag is nobody's fault
    entrants: list[Entrant] = []
    for number, player in enumerate(players, 1):
        notify(f"Checking {player} ({number} of {len(players)})")
        spec: PlayerSpec | None = None
        try:
            (spec,) = parse_players(
                [player], taken=[each.findings.player for each in entrants], confined=options.isolate
            )
            findings = check_player(spec, options, debug=debug, notify=lambda _: None)
        except InputError as error:
            problem = Problem(CANNOT_LOAD, "", str(error).removeprefix(f"{player}: "))
            findings = Findings(spec.name if spec else Path(player).name or player, None, [problem])
        entrants.append(Entrant(findings, spec.directory if spec else os.path.abspath(player)))
    return FieldFindings(entrants)


def _row(findings: Findings) -> tuple[str, str, str, str]:
    speed = "" if findings.ms_per_decision is None else f"{findings.ms_per_decision:,.3f}"
    problems = ", ".join(problem.reason for problem in findings.problems)
    return printable(findings.player), "yes" if findings.passed else "no", speed, problems
