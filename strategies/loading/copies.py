"""A player over time and distance: whether it has changed, and copies of it for a run folder or a cluster."""

import dataclasses
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from os.path import isdir
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.engine.files import replacing
from koikoi.strategies.builtin import builtin_class
from koikoi.strategies.loading.journal import as_observed, files_matching
from koikoi.strategies.players.files import digest_of, named_path
from koikoi.strategies.players.folders import contents_of
from koikoi.strategies.players.spares import SCRIPTS
from koikoi.strategies.players.spec import Form, PlayerFile, PlayerSpec

EDITED = "was edited"


def check_unchanged(spec: PlayerSpec) -> None:
    """Raise an `InputError` with the reason if the player is no longer the one that `spec` describes."""
    if spec.form == Form.BUILTIN and spec.version != str(version := builtin_class(spec.target).version):
        raise InputError(
            f"{spec.name} has changed: the run has version {spec.version} of the built-in, and this koikoi has "
            f"{version}. Use the koikoi that began the run, enter this version with --replace, or start a new run"
        )
    for file in spec.files:
        if file.checked and (how := change_to(file)):
            raise changed(spec, file, how)


def change_to(file: PlayerFile) -> str | None:
    """What has become of a file, in words; None if it is as it was."""
    try:
        return None if digest_of(Path(file.path)) == file.digest else EDITED
    except OSError as error:
        return f"cannot be read ({error.strerror})"


def is_edited(file: PlayerFile) -> bool:
    return change_to(file) == EDITED


def choose_source(spec: PlayerSpec, home: Path, notify: Callable[[str], object]) -> PlayerSpec:
    """What a run goes on with: the player itself or, if files are gone, its copy in `home`. An edit is refused."""
    changes = {file: how for file in spec.files if (how := change_to(file))}
    check_unchanged(dataclasses.replace(spec, files=tuple(file for file in changes if changes[file] == EDITED)))
    reasons = [f"{file.path} {how}" for file, how in changes.items()] or _additions(spec)
    if not reasons:
        return spec
    if not _is_intact(copy := moved_to(spec, home)):
        check_unchanged(spec)
        return spec
    notify(f"{spec.name} plays from the run's copy, since {reasons[0]}.")
    return copy


def _additions(spec: PlayerSpec) -> list[str]:
    known = {file.path for file in spec.files}
    found = [*map(str, contents_of(Path(spec.directory)))] if spec.is_folder else []
    found += [path for pattern in spec.patterns for path in files_matching(pattern)]
    return [f"{path} is new" for path in found if path not in known]


def _is_intact(spec: PlayerSpec) -> bool:
    return not any(change_to(file) for file in spec.files if file.checked)


def original_or_copy(spec: PlayerSpec, copy: PlayerSpec | None) -> PlayerSpec:
    """What to load in the middle of a run. If neither is the run's player any more, an `InputError`."""
    known = as_observed(spec)
    code_and_input = [file for file in known.files if file.checked or Path(file.path).suffix.lower() in SCRIPTS]
    if copy and any(map(change_to, code_and_input)) and _is_intact(copy):
        return copy
    check_unchanged(known)
    return spec


def snapshot(spec: PlayerSpec, folder: Path) -> PlayerSpec:
    """Copy the files that a player's own folder lacks into it, and return the spec of the copy."""
    copy = moved_to(spec, folder.absolute())
    for file, target in zip(spec.files, copy.files, strict=True):
        if not change_to(target):
            continue
        if (how := change_to(file)) and file.checked:
            raise changed(spec, file, how)
        if not how or (how == EDITED and not Path(target.path).exists()):
            _write(Path(target.path), Path(file.path).read_bytes(), os.access(file.path, os.X_OK))
    return copy


def _write(path: Path, content: bytes, executable: bool) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
        draft.chmod(0o755 if executable else 0o644)


@dataclass(frozen=True)
class Bundle:
    """A player with the contents of its files, for a machine that lacks them."""

    spec: PlayerSpec
    contents: tuple[bytes, ...]
    executable: tuple[bool, ...]


def bundle(spec: PlayerSpec) -> Bundle:
    check_unchanged(spec)
    spec = dataclasses.replace(spec, files=tuple(file for file in spec.files if Path(file.path).exists()))
    paths = [Path(file.path) for file in spec.files]
    return Bundle(spec, tuple(path.read_bytes() for path in paths), tuple(os.access(path, os.X_OK) for path in paths))


def unbundle(packed: Bundle, folder: Path) -> Path:
    """Write a bundle out under `folder`, which players and processes may share, and return the copy's own folder."""
    home = folder.absolute() / packed.spec.fingerprint
    home.mkdir(parents=True, exist_ok=True)
    for file, content, executable in zip(packed.spec.files, packed.contents, packed.executable, strict=True):
        if file.checked and hashlib.sha256(content).hexdigest() != file.digest:
            raise changed(packed.spec, file, EDITED)
        if not (copy := home / file.place).exists():
            _write(copy, content, executable)
    return home


def changed(spec: PlayerSpec, file: PlayerFile, how: str) -> InputError:
    return InputError(
        f"{spec.name} has changed since the run began: {file.path} {how}. "
        "Restore it from the copy in the run's folder, enter this version with --replace, or start a new run"
    )


def moved_to(spec: PlayerSpec, home: Path) -> PlayerSpec:
    """The same player, with every path that leads to one of its files leading into `home`."""
    if not spec.files:
        return spec
    places: dict[Path, Path] = {}
    for file in spec.files:
        original, place = Path(file.path), Path(file.place)
        for old, new in zip([original, *original.parents], [place, *place.parents], strict=False):
            places.setdefault(old, home / new)
            if old.name != new.name:
                break
    directory = Path(spec.directory)

    def follow(text: str) -> str:
        return str(places.get(named_path(text, directory), text)) if text.strip("./") else text

    def follow_value(text: str) -> str:
        is_coincidence = text.isidentifier() and named_path(text, directory) in Path(spec.files[0].path).parents
        return text if is_coincidence else follow(text)

    def follow_word(word: str) -> str:
        option, equals, value = word.partition("=")
        if word.startswith("-") and equals:
            return f"{option}={follow_value(value)}"
        return follow(word) if any(str(named_path(word, directory)) == file.path for file in spec.files) else word

    return dataclasses.replace(
        spec,
        target=follow(spec.target) if spec.form == Form.FILE else spec.target,
        import_root=follow(spec.import_root),
        parameters=tuple((key, follow_value(value)) for key, value in spec.parameters),
        command=spec.command if spec.is_folder else tuple(map(follow_word, spec.command)),
        directory=str(places.get(directory, directory if isdir(directory) else home)),
        files=tuple(file._replace(path=str(home / file.place)) for file in spec.files),
        patterns=(),
        handle="",
        journal="",
    )
