"""A player over time and distance: whether it has changed, and copies of it for a run folder or a cluster."""

import dataclasses
import hashlib
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from koikoi.engine.errors import InputError
from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class
from koikoi.strategies.players.inventory import digest_of, named_path
from koikoi.strategies.players.spec import Form, PlayerFile, PlayerSpec


def check_unchanged(spec: PlayerSpec) -> None:
    """Raise an `InputError` with the reason if the player is no longer the one that `spec` describes."""
    if spec.form == Form.BUILTIN:
        version = str(builtin_class(spec.target).version) if spec.target in BUILTIN_NAMES else "none"
        if version != spec.version:
            raise InputError(
                f"{spec.name} has changed: the run has version {spec.version} of the built-in, and this koikoi has "
                f"{version}. Use the koikoi that began the run, or start a new run"
            )
    for file in spec.files:
        try:
            if digest_of(Path(file.path)) != file.digest:
                raise _changed(spec, file, "was edited")
        except OSError as error:
            raise _changed(spec, file, f"cannot be read ({error.strerror})") from None


def snapshot(spec: PlayerSpec, folder: Path) -> PlayerSpec:
    """Copy a player's files into a folder of its own, and return the spec of the copy. With no files, do nothing."""
    for file in spec.files:
        copy = folder / file.place
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        shutil.copy(file.path, copy)
        if digest_of(copy) != file.digest:
            raise _changed(spec, file, "was edited")
    return moved_to(spec, folder.absolute())


@dataclass(frozen=True)
class Bundle:
    """A player with the contents of its files, for a machine that lacks them."""

    spec: PlayerSpec
    contents: tuple[bytes, ...]
    executable: tuple[bool, ...]


def bundle(spec: PlayerSpec) -> Bundle:
    check_unchanged(spec)
    paths = [Path(file.path) for file in spec.files]
    return Bundle(spec, tuple(path.read_bytes() for path in paths), tuple(os.access(path, os.X_OK) for path in paths))


def unbundle(packed: Bundle, folder: Path) -> PlayerSpec:
    """Write a bundle out under `folder`, which players and processes may share, and return the spec to load."""
    home = folder.absolute() / packed.spec.fingerprint
    home.mkdir(parents=True, exist_ok=True)
    for file, content, executable in zip(packed.spec.files, packed.contents, packed.executable, strict=True):
        if hashlib.sha256(content).hexdigest() != file.digest:
            raise _changed(packed.spec, file, "was edited")
        if not (copy := home / file.place).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as partial:
                partial.write(content)
            Path(partial.name).chmod(0o755 if executable else 0o644)
            Path(partial.name).replace(copy)
    moved = moved_to(packed.spec, home)
    return moved if Path(moved.directory).is_dir() else dataclasses.replace(moved, directory=str(home))


def _changed(spec: PlayerSpec, file: PlayerFile, how: str) -> InputError:
    return InputError(
        f"{spec.name} has changed since the run began: {file.path} {how}. "
        "Restore it from the copy in the run's folder, or start a new run"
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
        command=tuple(map(follow_word, spec.command)),
        directory=str(places.get(directory, directory)),
        files=tuple(file._replace(path=str(home / file.place)) for file in spec.files),
        handle="",
    )
