"""What a bot declares: further files that it is made of, and the rules that it plays."""

import glob
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from koikoi.engine.errors import InputError, quoted
from koikoi.engine.rules import PRESETS, Rules
from koikoi.engine.rules_file import load_rules
from koikoi.strategies.loading import journal
from koikoi.strategies.players.files import MAX_FILES, files_under, named_path
from koikoi.strategies.players.spec import PlayerSpec

OTHER_RULES = "is not written for"


def declare_files(spec: PlayerSpec, patterns: object, folder: Path) -> None:
    for pattern in _listed("extra_files", patterns):
        if not isinstance(pattern, str | Path):
            raise InputError(f"extra_files must list paths, not {quoted(pattern)}")
        if not (found := sorted(glob.glob(str(pattern), root_dir=folder, recursive=True))):  # noqa: PTH207 - any path
            raise InputError(f"extra_files names {quoted(str(pattern))}, and {folder} has no such file")
        for file in islice((each for path in found for each in files_under(named_path(path, folder))), MAX_FILES + 1):
            journal.write_entry(spec, journal.DECLARED, str(file))
        for listed in (pattern, Path(pattern, "**")):  # the second is for a folder
            journal.write_entry(spec, journal.LISTED, journal.pattern_in(folder, listed))


def declare_rules(spec: PlayerSpec, sources: object) -> list[Rules]:
    """Presets' names, `Rules`, or their options as `Rules.to_dict` gives them. None at all means any."""
    declared = []
    for source in _listed("supported_rules", sources):
        if not isinstance(source, str | dict | Rules):
            raise InputError(f"supported_rules must list presets, as in {list(PRESETS)[:1]}, not {quoted(source)}")
        rules = Rules.preset(source) if isinstance(source, str) else source
        declared.append(Rules.from_dict(rules) if isinstance(rules, dict) else load_rules(rules))
        journal.write_entry(spec, journal.RULES, declared[-1].to_dict())
    return declared


def declared_rules(spec: PlayerSpec) -> list[Rules]:
    """Those of a player that has been loaded, in any process."""
    return list(dict.fromkeys(map(Rules.from_dict, journal.entries(spec, journal.RULES))))


def plays(declared: Sequence[Rules], rules: Rules) -> bool:
    """The length of a match does not count."""
    return not declared or any(each.replace(months=rules.months) == rules for each in declared)


def _listed(name: str, value: object) -> Sequence[object]:
    if isinstance(value, str | Path | Rules):
        return [value]
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list, not {quoted(value)}")
    return value
