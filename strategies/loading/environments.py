"""A virtual environment for a bot with `requirements`: built once, from wheels only, so that none of its code runs.

A wheel can make Python run code as it starts, so nothing here starts the environment's own interpreter.
"""

import hashlib
import json
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import PathDistribution
from itertools import filterfalse
from os.path import isfile
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from packaging.requirements import InvalidRequirement, Requirement

from koikoi.engine.errors import InputError, quoted
from koikoi.engine.files import lock
from koikoi.engine.machine.cache import cache_root
from koikoi.engine.text import read_text
from koikoi.strategies.players.files import digest_of, named_path
from koikoi.strategies.players.spec import PlayerSpec

_SECONDS_TO_BUILD = 1800
_MAX_REQUIREMENTS_BYTES = 2**20
_FINISHED = "koikoi-requirements.txt"
_LINES_QUOTED = 8
_PLAIN_NAME = re.compile(r"[\w.+!-]+")


def environment_of(spec: PlayerSpec, notify: Callable[[str], object] = lambda _: None) -> Path:
    """The environment's folder. Bots with the same requirements share one."""
    lines, wheels = _requirements(spec)
    hosts = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    identity = [sys.executable, sys.version, lines, [(name, digest_of(path)) for name, path in wheels.items()]]
    folder = cache_root() / "environments" / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    if isfile(folder / _FINISHED):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with lock(folder.with_suffix(".lock"), f"the environment of {spec.name}", _SECONDS_TO_BUILD):
            if not isfile(folder / _FINISHED):
                notify(f"Installing the requirements of {spec.name}.")
                venv.create(folder, clear=True, symlinks=sys.platform != "win32")
                packages = _path_in(folder, "purelib")
                _install(lines, wheels, packages)
                # After the bot's own packages come ours, koikoi among them.
                adding = "".join(f"import site; site.addsitedir({each!a})\n" for each in hosts)
                (packages / "zz-koikoi.pth").write_text(adding, encoding="ascii")
                (folder / _FINISHED).write_text("\n".join(lines), encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot build an environment in {folder}: {error.strerror}") from None
    return folder


def build_environments(players: Iterable[PlayerSpec], notify: Callable[[str], object]) -> None:
    """Ahead of loading, which has a limit on time. Loading then reports those that cannot be built."""
    for spec in players:
        with suppress(InputError):
            if spec.requirements:
                environment_of(spec, notify)


def require_own_wheels(spec: PlayerSpec) -> None:
    """A stranger's requirements must not reach for a rival's wheels."""
    for wheel in _requirements(spec)[1].values():
        if not wheel.resolve().is_relative_to(Path(spec.directory).resolve()):
            raise InputError(f"{spec.requirements} leads outside the folder: put a copy of each wheel in it")


def program_in(environment: Path, name: str) -> str:
    """The environment's program of that name, if it has one."""
    return shutil.which(name, path=_path_in(environment, "scripts")) or name


def _path_in(environment: Path, kind: str) -> Path:
    return Path(sysconfig.get_path(kind, "venv", {"base": str(environment), "platbase": str(environment)}))


def _requirements(spec: PlayerSpec) -> tuple[list[str], dict[str, Path]]:
    """The lines that pip may be given, and by name the wheels that it may take besides an index's."""
    folder = Path(spec.directory)
    text = read_text(folder / spec.requirements, "requirements file", _MAX_REQUIREMENTS_BYTES, errors="replace")
    text = text.replace("\\\n", " ")
    lines, wheels = [], [Path(file.path) for file in spec.files if file.path.endswith(".whl")]
    for line in filter(None, (re.sub(r"(^|\s)#.*", "", each).strip() for each in text.split("\n"))):
        line = re.sub(r"\s+--hash[=\s]\S+", "", line)
        if links := re.fullmatch(r"(?:-f|--find-links)[=\s]\s*(.+)", line):
            wheels += sorted(filter(isfile, _local(links[1], folder).glob("*.whl")))
        elif line.endswith(".whl") and isfile(wheel := _local(re.sub(r"^[\w.-]+\s*@\s*", "", line), folder)):
            wheels.append(wheel)
            lines.append(f"./{wheel.name}")
        elif line == "--no-index" or _is_plain(line):
            lines.append(line)
        else:
            raise InputError(
                f"{spec.requirements} has {quoted(line)}; a line must name a package, as in scipy==1.14.1, "
                "or a wheel in the folder. Nothing is built from source"
            )
    return lines, {wheel.name: wheel for wheel in wheels}


def _local(text: str, folder: Path) -> Path:
    from urllib.request import url2pathname  # slow to import

    if "://" in text and not text.startswith("file://"):
        raise InputError(f"a requirement cannot come from {quoted(text)}: put its wheel in the folder")
    return named_path(url2pathname(urlparse(text).path) if text.startswith("file://") else text, folder)


def _is_plain(line: str) -> bool:
    """Whether it names a package and no place. pip would build what a URL or a path leads to, even with --only-binary.

    A path can pass for a version, as in `a===/../b`.
    """
    try:
        return Requirement(line).url is None and not re.search(r"[$/\\]|\s-", line)
    except InvalidRequirement:
        return False


def _check_wheel(wheel: Path) -> None:
    """Refuse one that would have pip take an option, build something, or write outside the environment."""
    if not _PLAIN_NAME.fullmatch(wheel.name):
        raise InputError(f"{quoted(wheel.name)} is not a wheel's name: keep the one that `pip wheel` gave it")
    try:
        with zipfile.ZipFile(wheel) as archive:
            folders: list[Any] = [each for each in zipfile.Path(archive).iterdir() if each.name.endswith(".dist-info")]
            infos = list(map(PathDistribution, folders))
            required = [line for info in infos for line in info.requires or ()]
            scripts = [each.name for info in infos for each in info.entry_points if each.group.endswith("_scripts")]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, TypeError, ValueError):
        raise InputError(f"{wheel.name} is not a wheel: make it again with `pip wheel`") from None
    if line := next(filterfalse(_is_plain, required), None):
        raise InputError(f"{wheel.name} requires {quoted(line)}; a wheel may only name packages")
    if script := next(filterfalse(_PLAIN_NAME.fullmatch, scripts), None):
        raise InputError(f"{wheel.name} has a script {quoted(script)}; a script's name cannot be a path")


def _install(lines: list[str], wheels: dict[str, Path], packages: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="koikoi-") as offered:
        for wheel in wheels.values():
            _check_wheel(Path(shutil.copy(wheel, offered)))
        Path(offered, "requirements.txt").write_text("\n".join(lines), encoding="utf-8-sig")
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input"]
        command += ["--only-binary", ":all:", "--find-links", ".", "--target", str(packages), "-r", "requirements.txt"]
        try:
            done = subprocess.run(command, cwd=offered, capture_output=True, timeout=_SECONDS_TO_BUILD, check=False)
        except subprocess.TimeoutExpired:
            raise InputError(f"its requirements took more than {_SECONDS_TO_BUILD // 60} minutes to install") from None
    if done.returncode:
        said = "\n".join(done.stderr.decode(errors="replace").strip().splitlines()[-_LINES_QUOTED:])
        raise InputError(f"its requirements cannot be installed from wheels. pip says:\n{said}")
