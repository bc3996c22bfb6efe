"""The command line that repeats a run."""

import dataclasses
from pathlib import Path

from koikoi.engine.text import command_line
from koikoi.strategies.players.spec import Form
from koikoi.tournament.config.options import DEFAULT_MEMORY, DEFAULT_MOVE_TIME
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.ratings import Sprt
from koikoi.tournament.running.folders import rules_argument


def with_command(run: RunConfig, folder: Path) -> RunConfig:
    """The configuration, with the command line that repeats it in one go. None does after a retirement."""
    if run.retirements:
        return dataclasses.replace(run, command="")
    words = [*_what_to_play(run), "--rules", rules_argument(folder, run.rules)]
    words += ["--months", run.rules.months]
    words += [] if run.known_seed is None else ["--seed", run.seed]
    words += ["--isolate"] if run.isolate else []
    if test := run.sprt:
        words += [f"--elo0={test.elo0:g}", f"--elo1={test.elo1:g}"]
        words += (
            ["--alpha", test.alpha, "--beta", test.beta] if (test.alpha, test.beta) != (Sprt.alpha, Sprt.beta) else []
        )
    words += ["--luck", run.luck] if run.luck != "off" else []
    words += ["--gauntlet"] if run.gauntlet else []
    words += ["--move-time", f"{run.move_time:g}"] if run.move_time not in (None, DEFAULT_MOVE_TIME) else []
    words += ["--memory", run.memory] if run.memory not in (None, DEFAULT_MEMORY) else []
    return dataclasses.replace(run, command=command_line(*words))


def _what_to_play(run: RunConfig) -> list[object]:
    players = [spec.pinned().argument for spec in run.players]
    if not (plan := run.tuning):
        return ["duel" if run.sprt else "tournament", *players, "--matches", 2 * run.pairs]
    player = plan.template if run.players[1].form == Form.COMMAND else run.players[1].pinned().text
    against = ["--against", players[2]] if plan.has_opponent else []
    return ["tune", player, "--param", *plan.parameters, *against, "--matches", plan.budget]
