"""What a run's folder holds besides the store: copies of the bots, a rules file, the report; and how to repeat it."""

import dataclasses
import os
import re
import time
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.files import write_text
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import rules_text
from koikoi.engine.text import command_line
from koikoi.strategies.players.spec import Form
from koikoi.tournament.config.declaring import Option, declared, spelt
from koikoi.tournament.config.describing import fixed_options
from koikoi.tournament.config.options import DuelOptions, Folder, TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.store.database import refuse_existing

RESULTS = Path("results")
RULES_FILE = "run-rules.toml"
REPORT_FILE = "report.html"
COPIES = "players"


def path_of(folder: Folder) -> Path:
    if folder == "":
        raise InputError("a run's folder needs a name, and this one is empty")
    return Path(os.path.expanduser(folder))


def new_folder() -> Path:
    """An empty folder under results/, named for the time, that no other run can be given."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    try:
        RESULTS.mkdir(exist_ok=True)
        for suffix in chain([""], (f"-{number}" for number in count(2))):
            with suppress(FileExistsError):
                (folder := RESULTS / (stamp + suffix)).mkdir()
                break
    except OSError as error:
        raise InputError(f"cannot make a folder in {RESULTS}: {error.strerror}. Choose another with --out") from None
    return folder


def remove_if_empty(*folders: Path) -> None:
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()


def check_free(folder: Path) -> None:
    """Refuse a folder in which a new run would overwrite something, before any time is spent on loading."""
    refuse_existing(folder)
    check_absent(folder, REPORT_FILE, RULES_FILE, COPIES)


def check_absent(folder: Path, *names: str | Path) -> None:
    for name in names:
        if os.path.lexists(folder / name):
            raise InputError(f"the run could overwrite {folder / name}: choose another folder")


def homes_in(folder: Path, config: RunConfig) -> list[Path]:
    """players/NAME for each player, with what a file system would refuse or confuse spelt otherwise."""
    names: list[str] = []
    for number, name in enumerate((spec.name for spec in config.players), 1):
        safe = re.sub(r"[^\w-]+", "-", name)[:50].strip("-") or "bot"
        names.append(f"{safe}.{number}" if safe.casefold() in map(str.casefold, names) else safe)
    return [folder.resolve() / COPIES / os.fsdecode(name.encode()) for name in names]  # UTF-8 in any locale


def keep_rules(folder: Path, rules: Rules) -> None:
    """Write the file that the run's command names, unless a preset will do."""
    if not _is_preset(rules):
        write_text(folder / RULES_FILE, rules_text(rules))


def _is_preset(rules: Rules) -> bool:
    return rules.changes_from(Rules.preset(rules.nearest_preset())).keys() <= {"months"}


def with_command(run: RunConfig, folder: Path) -> RunConfig:
    """The configuration, with the command line that repeats it in one go. None does after a retirement.

    Nor does any deal as a trusted season does.
    """
    if run.retirements or run.trusted:
        return dataclasses.replace(run, command="")
    rules = run.rules.nearest_preset() if _is_preset(run.rules) else folder / RULES_FILE
    words = [*_what_to_play(run), "--rules", rules, "--months", run.rules.months]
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
