"""From entries as students send them to folders that play. None of their code runs here."""

import codecs
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from pathlib import Path, PurePosixPath

import tomli_w

from koikoi.engine.errors import InputError, quoted
from koikoi.strategies.players import syntax
from koikoi.strategies.players.files import MAX_FILES, within_limits
from koikoi.strategies.players.folders import MANIFEST, contents_of, folder_player, read_manifest
from koikoi.strategies.players.spec import PlayerSpec

MAX_ZIP_BYTES = 256 << 20
"""Packed or unpacked."""

_MAX_DEPTH = 30
_MAX_SCRIPT_BYTES = 1 << 20
_LITTER = re.compile(r"__MACOSX|\._.*|Thumbs\.db|desktop\.ini|__pycache__", re.IGNORECASE)
_SUFFIXES = ".zip", ".py"


def entries_in(folder: Path, out: Path) -> dict[str, list[Path]]:
    """What has been sent, by its name in any letter case. `out`, the season's own folder, may lie among it."""
    if folder.resolve() == out.resolve():
        raise InputError("the season needs a folder apart from its entries: choose another --out")
    try:
        paths = [path for path in _shown_in(folder) if not out.resolve().is_relative_to(path.resolve())]
    except OSError as error:
        raise InputError(f"cannot read the folder of entries {folder}: {error.strerror}") from None
    if not any(path.is_dir() or path.suffix.lower() in _SUFFIXES for path in paths):
        raise InputError(f"{folder} has no entries. Each is a folder, a zip or a .py file in it")
    entries = defaultdict(list)
    for path in paths:
        entries[name_of(path).casefold()].append(path)
    return entries


def name_of(path: Path) -> str:
    name = path.name if path.is_dir() else path.stem.removesuffix(".tar")
    return unicodedata.normalize("NFC", name)  # macOS spells accents otherwise


def unpack(paths: list[Path], place: Path) -> PlayerSpec:
    """The player that was sent under one name, as a new folder under `place`. An `InputError` is for its author."""
    sent, name = paths[0], name_of(paths[0])
    if len(paths) > 1:
        raise InputError(f"{' and '.join(path.name for path in paths)} have the same name: keep one")
    if not syntax.is_name(name) or re.search(r"@\d+$", name):  # ann@1 is an old version of ann
        raise InputError(f"its name must have at most {syntax.MAX_NAME_LENGTH} printable characters, and no @N last")
    try:
        _gather(sent, folder := place / "bot", place / "zip")
        _complete_manifest(folder)
        return folder_player(str(sent), folder, "")
    except OSError as error:
        raise InputError(f"cannot unpack {sent.name}: {error.strerror}") from None


def _shown_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not (path.name.startswith(".") or _LITTER.fullmatch(path.name)))


def _innermost(path: Path) -> Path:
    """Past the folders that hold nothing but one folder or one zip."""
    while path.is_dir() and len(inner := _shown_in(path)) == 1 and not inner[0].is_symlink():
        if not (inner[0].is_dir() or inner[0].suffix.lower() == ".zip"):
            break
        path = inner[0]
    return path


def _gather(sent: Path, folder: Path, scratch: Path) -> None:
    source = _innermost(sent)
    if source.is_file() and source.suffix.lower() == ".zip":
        _unzip(source, scratch)
        if (source := _innermost(scratch)).is_file():
            raise InputError(f"it holds only another zip, {quoted(source.name)}: send that one")
    if source.is_dir():
        files = {file: file.relative_to(source) for file in within_limits(contents_of(source))}
    elif source.is_file() and source.suffix.lower() == ".py":
        files = dict.fromkeys(within_limits([source]), Path(source.name))
    else:
        raise InputError(f"{source.name} is not a folder, a zip or a .py file")
    folder.mkdir(parents=True)
    for file, place in files.items():
        if not any(map(_LITTER.fullmatch, place.parts)):
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            _make_runnable(Path(shutil.copyfile(file, folder / place)))


def _unzip(path: Path, folder: Path) -> None:
    """Every member is judged before any is written. zipfile then reads no more of one than its stated size."""
    too_large = InputError(f"it is too large: a zip may have {MAX_FILES:,} files and {MAX_ZIP_BYTES >> 20} MB unpacked")
    if path.stat().st_size > MAX_ZIP_BYTES:
        raise too_large
    try:
        with _open_zip(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_ZIP_BYTES:
                raise too_large
            for member in members:
                member.filename = member.filename.replace("\\", "/")  # as PowerShell writes it
                _check_member(member)
            folder.mkdir(parents=True)
            archive.extractall(folder, members)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise InputError(f"{path.name} is damaged, or not a zip ({error}): make it again") from None


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path, metadata_encoding="utf-8")  # which macOS uses without saying so
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def _check_member(member: zipfile.ZipInfo) -> None:
    name, parts = quoted(member.filename), PurePosixPath(member.filename).parts
    if ".." in parts or re.match(r"/|\w:|$", member.filename):
        raise InputError(f"the zip has a path that leads outside it: {name}")
    if len(parts) > _MAX_DEPTH:
        raise InputError(f"the zip has folders more than {_MAX_DEPTH} deep")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise InputError(f"{name} in the zip is a link: put a copy in its place")
    if member.flag_bits & 1:
        raise InputError("the zip has a password: make it again without one")
    # The other methods cannot be unpacked in bounded memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{name} in the zip is compressed in an unusual way: make it again with the method Deflate")


def _make_runnable(file: Path) -> None:
    """Mail and zips lose the run bit, and a script that was saved on Windows does not start."""
    file.chmod(0o755)
    if file.stat().st_size <= _MAX_SCRIPT_BYTES:
        text = file.read_bytes().removeprefix(codecs.BOM_UTF8)
        if b"\0" not in text and (text.startswith(b"#!") or file.suffix.lower() == ".sh"):
            file.write_bytes(b"#!/bin/sh\n" * (not text.startswith(b"#!")) + text.replace(b"\r\n", b"\n"))


def _complete_manifest(folder: Path) -> None:
    """Write into bot.toml what the names of the files make plain."""
    names = {path.name.lower(): path.name for path in _shown_in(folder) if path.is_file()}
    if not _shown_in(folder):
        raise InputError("it is empty")
    if MANIFEST in names:
        (folder / names[MANIFEST]).rename(folder / MANIFEST)
    stated, implied = read_manifest(folder), {}
    sources = [name for lower, name in names.items() if lower.endswith(".py")]
    if not {"strategy", "command"} & stated.keys() and names.get("bot.py") != "bot.py":
        if "run.sh" in names and "bot.py" not in names:
            implied["command"] = f"./{names['run.sh']}"
        elif "bot.py" in names or len(sources) == 1:
            implied["strategy"] = names.get("bot.py") or sources[0]
    if "requirements.txt" in names and "requirements" not in stated:
        implied["requirements"] = names["requirements.txt"]
    if implied:
        (folder / MANIFEST).write_bytes(tomli_w.dumps(stated | implied).encode(errors="replace"))
