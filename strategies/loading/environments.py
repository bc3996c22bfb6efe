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
from functools import partial
from importlib.metadata import PathDistribution, version
from importlib.util import find_spec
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

Sandbox = Callable[..., "subprocess.CompletedProcess[bytes]"]
"""Runs a command that sees only the folders `readable` and `writable`, for at most `seconds`."""

_SECONDS_TO_BUILD = 1800
_MAX_REQUIREMENTS_LENGTH = 2**20
_FINISHED = "koikoi-requirements.txt"
_LINES_QUOTED = 12
_HASHES = re.compile(r"(\s+--hash[=\s]\w+:[0-9a-fA-F]+)*$")


def environment_of(
    spec: PlayerSpec, sandbox: Sandbox | None = None, notify: Callable[[str], object] = lambda _: None
) -> Path:
    """The environment's folder. Bots with the same requirements share one. A stranger's is built in a `sandbox`."""
    lines, wheels = _requirements(spec)
    if sandbox and not all(each.resolve().is_relative_to(Path(spec.directory).resolve()) for each in wheels.values()):
        raise InputError(f"{spec.requirements} leads outside the folder: put a copy of each wheel in it")
    ours = [sys.executable, sys.version, version("numba"), version("numpy")]
    identity = [ours, lines, [(name, digest_of(path)) for name, path in wheels.items()]]
    folder = cache_root() / "environments" / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    if isfile(folder / _FINISHED):
        return folder
    if not find_spec("pip"):
        raise InputError("its requirements need pip in this Python: install koikoi[requirements]")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with lock(folder.with_suffix(".lock"), f"the environment of {spec.name}", _SECONDS_TO_BUILD):
            if not isfile(folder / _FINISHED):
                notify(f"Installing the requirements of {spec.name}.")
                _build(folder, lines, wheels.values(), sandbox)
    except OSError as error:
        raise InputError(f"cannot build an environment in {folder}: {error.strerror}") from None
    return folder


def program_in(environment: Path, name: str) -> str:
    """The environment's program of that name, if it has one."""
    return shutil.which(name, path=_path_in(environment, "scripts")) or name


def _path_in(environment: Path, kind: str) -> Path:
    return Path(sysconfig.get_path(kind, "venv", {"base": str(environment), "platbase": str(environment)}))


def _requirements(spec: PlayerSpec) -> tuple[list[str], dict[str, Path]]:
    """The lines that pip may be given, and by name the wheels that it may take besides an index's."""
    folder = Path(spec.directory)
    text = read_text(folder / spec.requirements, "requirements file", _MAX_REQUIREMENTS_LENGTH, errors="replace")
    lines, wheels = [], [Path(file.path) for file in spec.files if file.path.endswith(".whl")]
    for line in (re.sub(r"(^|\s)#.*", "", each).strip() for each in text.replace("\\\n", " ").split("\n")):
        wanted = _HASHES.sub("", line)
        if links := re.fullmatch(r"(?:-f|--find-links)[=\s]\s*(.+)", line):
            wheels += sorted(filter(isfile, _local(links[1], folder).glob("*.whl")))
        elif wanted.endswith(".whl") and isfile(wheel := _local(re.sub(r"^[\w.-]+\s*@\s*", "", wanted), folder)):
            wheels.append(wheel)
            lines.append(f"./{wheel.name}{line.removeprefix(wanted)}")
        elif line == "--no-index" or _is_plain(wanted):
            lines.append(line)
        elif line:
            raise InputError(
                f"{spec.requirements} has {quoted(line)}; a line must name a package, as in scipy==1.14.1, "
                "or a wheel in the folder. Nothing is built from source"
            )
    # The koikoi that serves the bot is this one, whichever its author had.
    return [line for line in lines if not re.match(r"(?i)koikoi(?![\w.-])", line)], {each.name: each for each in wheels}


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
    """Refuse one that would have pip take an option, or build something."""
    if not re.fullmatch(r"[\w.+!-]+", wheel.name):
        raise InputError(f"{quoted(wheel.name)} is not a wheel's name: keep the one that `pip wheel` gave it")
    try:
        with zipfile.ZipFile(wheel) as archive:
            folders: list[Any] = [each for each in zipfile.Path(archive).iterdir() if each.name.endswith(".dist-info")]
            required = [line for each in folders for line in PathDistribution(each).requires or ()]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, TypeError, ValueError):
        raise InputError(f"{wheel.name} is not a wheel: make it again with `pip wheel`") from None
    if line := next(filterfalse(_is_plain, required), None):
        raise InputError(f"{wheel.name} requires {quoted(line)}; a wheel may only name packages")


def _build(folder: Path, lines: list[str], wheels: Iterable[Path], sandbox: Sandbox | None) -> None:
    venv.create(folder, clear=True, symlinks=sys.platform != "win32")
    packages = _path_in(folder, "purelib")
    with tempfile.TemporaryDirectory(prefix="koikoi-") as offered:
        for wheel in wheels:
            _check_wheel(Path(shutil.copy(wheel, offered)))
        here = partial(subprocess.run, cwd=offered, capture_output=True, timeout=_SECONDS_TO_BUILD)
        if fetched := _fetch(lines, Path(offered), here):
            run = partial(_inside, sandbox, Path(offered), packages) if sandbox else here
            _pip(run, "install", "--no-index", "--no-deps", "--target", packages, *fetched)
    # After the bot's own packages come ours, koikoi among them.
    hosts = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    adding = "".join(f"import site; site.addsitedir({each!a})\n" for each in hosts)
    (packages / "zz-koikoi.pth").unlink(missing_ok=True)
    (packages / "zz-koikoi.pth").write_text(adding, encoding="ascii")
    (folder / _FINISHED).write_text("\n".join(lines), encoding="utf-8")


def _inside(sandbox: Sandbox, offered: Path, packages: Path, command: list[str]) -> Any:
    command = ["env", f"TMPDIR={packages}", *command]  # a sandbox's /tmp is too small to unpack in
    return sandbox(command, readable=[offered], writable=[packages], seconds=_SECONDS_TO_BUILD)


def _fetch(lines: list[str], offered: Path, run: Callable[..., Any]) -> list[Path]:
    """Download the wheels that this Python lacks. Its numba stays, and so limits the choice of numpy."""
    listed, source = (
        offered / "requirements.txt",
        ("--only-binary", ":all:", "--find-links", ".", "-r", "requirements.txt"),
    )
    listed.write_text("\n".join([*lines, f"numba=={version('numba')}"]), encoding="utf-8-sig")
    _pip(run, "install", "--dry-run", "--break-system-packages", "--report", "plan.json", *source)
    pins = [
        f"{each['metadata']['name']}=={each['metadata']['version']} "
        f"--hash=sha256:{each['download_info']['archive_info']['hashes']['sha256']}"
        for each in json.loads((offered / "plan.json").read_bytes())["install"]
    ]
    if pins:
        listed.write_text("\n".join([*pins, *{"--no-index"}.intersection(lines)]), encoding="utf-8-sig")
        _pip(run, "download", "--no-deps", "--dest", "fetched", *source)
    return sorted(offered.glob("fetched/*.whl"))


def _pip(run: Callable[..., Any], *words: object) -> None:
    try:
        done = run([sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input", *map(str, words)])
    except subprocess.TimeoutExpired:
        raise InputError(f"its requirements took more than {_SECONDS_TO_BUILD // 60} minutes to install") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()[-_LINES_QUOTED:]
        raise InputError(
            f"its requirements cannot be installed from wheels, beside numba {version('numba')}. pip says:\n"
            + "\n".join(said)
        )
