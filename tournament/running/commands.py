"""The command line that repeats a run."""

import dataclasses
from pathlib import Path

from koikoi.engine.text import command_line
from koikoi.strategies.players.spec import Form
from koikoi.tournament.config.declaring import Option, declared, spelt
from koikoi.tournament.config.describing import fixed_options
from koikoi.tournament.config.options import DuelOptions, TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.running.folders import rules_argument


def with_command(run: RunConfig, folder: Path) -> RunConfig:
    """The configuration, with the command line that repeats it in one go. None does after a retirement."""
    if run.retirements:
        return dataclasses.replace(run, command="")
    words = [*_what_to_play(run), "--rules", rules_argument(folder, run.rules)]
    words += ["--months", run.rules.months]
    options = declared(DuelOptions if run.sprt else TournamentOptions)
    for name, value in fixed_options(run).items():
        words += _flag(options[name], value)
    return dataclasses.replace(run, command=command_line(*words))


def _flag(option: Option, value: object) -> list[str]:
    if value is option.unset or value == option.default:
        return []
    if value is True:
        return [option.flag]
    return [f"{option.flag}={text}"] if (text := spelt(value)).startswith("-") else [option.flag, text]


def _what_to_play(run: RunConfig) -> list[object]:
    players = [spec.argument for spec in run.players]
    if not (plan := run.tuning):
        return ["duel" if run.sprt else "tournament", *players, "--matches", 2 * run.pairs]
    player = plan.template if run.players[1].form == Form.COMMAND else run.players[1].text
    against = ["--against", players[2]] if plan.has_opponent else []
    return ["tune", player, "--param", *plan.parameters, *against, "--matches", plan.budget]
