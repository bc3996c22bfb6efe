"""A player's copy, in a run's folder or on a cluster, and whether its own files have changed since."""

import dataclasses
import glob
import os
import shutil
from collections.abc import Iterator, Mapping
from os.path import isdir, isfile
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.files import replacing
from koikoi.engine.rules import Rules
from koikoi.strategies.builtin import builtin_class
from koikoi.strategies.players.files import ELSEWHERE, digest_of, entries_under, named_path
from koikoi.strategies.players.parameters import convert_parameters
from koikoi.strategies.players.spec import Form, PlayerFile, PlayerSpec

Bundle = Mapping[str, tuple[bytes, int]]
"""The content and the mode of each of a player's files, by its place."""

_GO_ON = "Enter today's with --replace, use the koikoi that began the run, or start a new run"


def make_copy(spec: PlayerSpec, home: Path) -> None:
    """Copy into `home` the files that it lacks. The copy is then of the recorded version, or this raises."""
    copy = moved_to(spec, home)
    for original, file in zip(spec.files, copy.files, strict=True):
        if _is_intact(file) or _is_output(original, file, spec):
            continue
        if isfile(original.path):
            with replacing(Path(file.path)) as draft:
                shutil.copyfile(original.path, draft)
                draft.chmod(0o755 if os.access(original.path, os.X_OK) else 0o644)
        if file.checked and not _is_intact(file):
            raise InputError(
                f"the run has no true copy of {spec.name}: {original.path} has changed or is gone, and so has "
                f"{file.path}. Restore either, enter another version with --replace, or start a new run"
            )
    Path(copy.directory).mkdir(parents=True, exist_ok=True)


def _is_output(original: PlayerFile, copied: PlayerFile, spec: PlayerSpec) -> bool:
    """Whether the bot writes to a file: one that is not code has grown in the copy, or has changed in both places."""
    if original == spec.files[0] or original.path.endswith(".py") or not isfile(copied.path) or _is_intact(copied):
        return False
    return not _is_intact(original) or Path(copied.path).read_bytes().startswith(Path(original.path).read_bytes())


def unedited_sources(spec: PlayerSpec, home: Path) -> dict[str, str]:
    """By its path in the copy, each source file whose original still has the same lines."""
    sources = (file for file in spec.files if file.path.lower().endswith(".py"))
    return {str(home / file.place): file.path for file in sources if _is_intact(file)}


def bundle(spec: PlayerSpec) -> Bundle:
    """A player's files, for a machine that lacks them."""
    paths = {file.place: Path(file.path) for file in spec.files if isfile(file.path)}
    return {place: (path.read_bytes(), path.stat().st_mode) for place, path in paths.items()}


def unbundle(spec: PlayerSpec, files: Bundle, home: Path) -> Path:
    """Write a bundle out as the copy in `home`, and return that."""
    Path(moved_to(spec, home).directory).mkdir(parents=True, exist_ok=True)
    for place, (content, mode) in files.items():
        with replacing(home / place) as draft:
            draft.write_bytes(content)
            draft.chmod(mode)
    return home


def moved_to(spec: PlayerSpec, home: Path) -> PlayerSpec:
    """The same player, with every path that leads to one of its files leading into `home`."""
    if not spec.files:
        return spec
    root, old = spec.root, Path(spec.directory)
    if spec.uses_directory and old.is_relative_to(root):
        new = home / old.relative_to(root)
    else:
        new = old if isdir(old) else home
    places: dict[Path, Path] = {}
    for file in spec.files:
        original, place = Path(file.path), Path(file.place)
        # With the folders that it lies in, since a parameter may name one.
        for source, target in zip([original, *original.parents], [place, *place.parents], strict=False):
            places.setdefault(source, home / target)
            if source.name != target.name:
                break
    # A copy has only a part of the folders round the bot's source, and output is looked for where it was sent.
    staying = set() if spec.form == Form.COMMAND else {*Path(spec.files[0].path).parents}
    staying |= {Path(file.path) for file in spec.files if not (file.checked or file.place.startswith(f"{ELSEWHERE}/"))}

    def follow(text: str) -> str:
        path = named_path(text, old)
        return text if path in staying or places.get(path) in (None, named_path(text, new)) else str(places[path])

    def follow_word(word: str) -> str:
        option, equals, value = word.partition("=")
        return f"{option}={follow(value)}" if word.startswith("-") and equals else follow(word)

    command = list(map(follow_word, spec.command))
    is_path = command and Path(command[0]).name != command[0]
    if is_path and (program := named_path(spec.command[0], old)) not in places:
        command[0] = str(program)  # a virtual environment's interpreter
    return dataclasses.replace(
        spec,
        target=str(places[Path(spec.target)]) if spec.form == Form.FILE else spec.target,
        import_root=spec.import_root and str(places.get(Path(spec.import_root), spec.import_root)),
        parameters=tuple((key, follow(value)) for key, value in spec.parameters),
        command=tuple(command),
        directory=str(new),
        files=tuple(file._replace(path=str(home / file.place)) for file in spec.files),
        patterns=(),
    )


def check_version(spec: PlayerSpec, rules: Rules) -> None:
    """Raise an `InputError` for a built-in that this release plays otherwise."""
    if spec.form != Form.BUILTIN:
        return
    kind = builtin_class(spec.target)
    try:
        builtin = kind(**convert_parameters(kind, spec.parameters, Path(spec.directory)))
    except InputError as error:  # a parameter is gone, or has another range
        raise InputError(f"{spec.name} has changed: {error}. {_GO_ON}") from None
    if not builtin.plays_as(spec.version, rules):
        raise InputError(
            f"{spec.name} has changed: the run has version {spec.version} of the built-in, and this koikoi has "
            f"{builtin.version}. {_GO_ON}"
        )


def check_unedited(spec: PlayerSpec, home: Path | None = None) -> None:
    """Raise an `InputError` if results of `spec` could be taken for those of the player as it now is."""
    for file in spec.files:
        is_edited = file.checked and isfile(file.path) and not _is_intact(file)
        if is_edited and not (home and _is_output(file, file._replace(path=str(home / file.place)), spec)):
            raise InputError(
                f"{spec.name} has changed since the run began: {file.path} was edited. "
                "Restore it from the copy in the run's folder, enter this version with --replace, or start a new run"
            )


def with_output_as_it_is(spec: PlayerSpec) -> PlayerSpec:
    """The player once it has played where it lies, so that what it wrote there is not taken for an edit."""
    digests = {file: digest_of(Path(file.path)) for file in spec.files if not file.checked and isfile(file.path)}
    files = tuple(file._replace(digest=digests.get(file, file.digest)) for file in spec.files)
    return dataclasses.replace(spec, files=files)


def changes_to(spec: PlayerSpec) -> list[str]:
    """What has become of a player's own files since they were copied, in words. None of its code runs."""
    changed = (file.path for file in spec.files if not _is_intact(file))
    said = [f"{path} was edited" if isfile(path) else f"{path} is gone" for path in changed]
    return said + [f"{path} is new" for path in _additions(spec)]


def is_same(spec: PlayerSpec, stored: PlayerSpec) -> bool:
    """Whether a player that has only been named is one that a run has already, wherever it now lies."""
    if spec.recipe != stored.recipe:
        return False
    if spec.is_folder:
        return {file[1:3] for file in spec.files} == {file[1:3] for file in stored.files}
    # Where it was entered, a named file that the run does not check can only be its output.
    is_in_place = (spec.directory, spec.target) == (stored.directory, stored.target)
    checked, digests = {file.path for file in stored.files if file.checked}, {file.digest for file in stored.files}
    if any(file.digest not in digests for file in spec.files if file.path in checked or not is_in_place):
        return False
    # Only the stored one has been tried, so look for its further files in the same places beside the new one.
    old, new = (Path(each.files[0].path).parent if each.files else Path() for each in (stored, spec))
    for file in stored.files[1:]:
        beside = named_path(os.path.relpath(file.path, old), new)
        if file.checked and not _is_intact(file._replace(path=str(beside)) if isfile(beside) else file):
            return False
    return not _additions(stored)


def files_matching(pattern: str) -> Iterator[str]:
    found = glob.iglob(pattern, recursive=True)  # noqa: PTH207 - an absolute pattern
    return (path for path in found if isfile(path) and "__pycache__" not in Path(path).parts)


def _additions(spec: PlayerSpec) -> list[str]:
    found = [*map(str, entries_under(Path(spec.directory), hidden=True))] if spec.is_folder else []
    found += [path for pattern in spec.patterns for path in files_matching(pattern)]
    return sorted({*found} - {file.path for file in spec.files})


def _is_intact(file: PlayerFile) -> bool:
    try:
        return digest_of(Path(file.path)) == file.digest
    except OSError:
        return False
