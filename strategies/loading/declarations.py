"""What a bot declares: further files that it is made of, and the rules that it plays."""

import glob
from collections.abc import Sequence
from pathlib import Path

from koikoi.engine.errors import InputError, quoted
from koikoi.engine.rules import PRESETS, Rules
from koikoi.engine.rules_file import load_rules
from koikoi.strategies.loading.journal import Entry, pattern_in, read_journal, write_entry
from koikoi.strategies.players.files import files_at, named_path, within_limits
from koikoi.strategies.players.spec import PlayerSpec


def declare_files(spec: PlayerSpec, patterns: object, folder: Path) -> None:
    for pattern in _listed("extra_files", patterns):
        if not isinstance(pattern, str | Path):
            raise InputError(f"extra_files must list paths, not {quoted(pattern)}")
        if not (found := sorted(glob.glob(str(pattern), root_dir=folder, recursive=True))):  # noqa: PTH207 - any path
            raise InputError(f"extra_files names {quoted(str(pattern))}, and {folder} has no such file")
        for file in within_limits(each for path in found for each in files_at(named_path(path, folder))):
            write_entry(spec, Entry.DECLARED, str(file))
        for listed in (pattern, Path(pattern, "**")):  # the second is for a folder
            write_entry(spec, Entry.LISTED, pattern_in(folder, listed))


def declare_rules(spec: PlayerSpec, sources: object) -> list[Rules]:
    """Presets' names, `Rules`, or their options as `Rules.to_dict` gives them. None at all means any."""
    declared = []
    for source in _listed("supported_rules", sources):
        if not isinstance(source, str | dict | Rules):
            raise InputError(f"supported_rules must list presets, as in {list(PRESETS)[:1]}, not {quoted(source)}")
        rules = Rules.preset(source) if isinstance(source, str) else source
        declared.append(Rules.from_dict(rules) if isinstance(rules, dict) else load_rules(rules))
        write_entry(spec, Entry.RULES, declared[-1].to_dict())
    return declared


def declared_rules(spec: PlayerSpec) -> list[Rules]:
    """Those of a player that has been loaded, in any process."""
    return list(dict.fromkeys(map(Rules.from_dict, read_journal(spec.journal)[Entry.RULES])))


def plays(declared: Sequence[Rules], rules: Rules) -> bool:
    """The length of a match does not count."""
    return not declared or any(each.replace(months=rules.months) == rules for each in declared)


def _listed(name: str, value: object) -> Sequence[object]:
    if isinstance(value, str | Path | Rules):
        return [value]
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list, not {quoted(value)}")
    return value
