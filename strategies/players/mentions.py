"""What a source file mentions: modules that it imports, and text that may name a file that it reads."""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from koikoi.engine.errors import InputError
from koikoi.strategies.players.modules import read_source

_MAX_PATH_LENGTH = 255
_QUOTED = re.compile(r"""(["'`])([^"'`\n]{1,255})\1""")
_WRITE_MODE = re.compile(r"[wax][bt+]{0,2}")
_WRITERS = re.compile(r"write_(text|bytes)|touch|savez?|savez_compressed|savetxt|\w*FileHandler|basicConfig|to_csv")
_SHELL_PATH = re.compile(r"[\w.][\w./-]*")
_FOREIGN_WRITE = re.compile(r"(?i)(write|append)File|WriteStream|>>")


class Import(NamedTuple):
    level: int
    """The number of leading dots."""
    parts: tuple[str, ...]


class Mentions(NamedTuple):
    imports: list[Import]
    texts: list[str]
    """String literals. An f-string has `*` for each of its fields."""


def python_mentions(path: Path) -> Mentions:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(read_source(path))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # loading it will say what is wrong
        return Mentions([], [])
    nodes = list(ast.walk(tree))
    unread = _written_texts(nodes) | {node.value for node in nodes if isinstance(node, ast.Expr)}
    unread |= {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    texts = [_text(node) for node in nodes if node not in unread]
    imports = [each for node in nodes for each in _imports(node)]
    return Mentions(imports, [text for text in texts if 0 < len(text) <= _MAX_PATH_LENGTH and text.isprintable()])


def foreign_mentions(path: Path) -> Mentions:
    """The quoted texts of a script in any other language; nothing for a binary."""
    try:
        source = read_source(path)
    except InputError:
        return Mentions([], [])
    lines = [] if "\0" in source else [line for line in source.split("\n") if not _FOREIGN_WRITE.search(line)]
    texts = [match[2] for line in lines for match in _QUOTED.finditer(line)]
    if path.suffix in ("", ".sh"):  # a shell script's paths need no quotes, and may follow "$(dirname "$0")/"
        texts += [word for line in lines if not line.startswith("#") for word in _SHELL_PATH.findall(line)]
    return Mentions([], texts)


def _text(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(_text(part) or "*" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _imports(node: ast.AST) -> Iterator[Import]:
    if isinstance(node, ast.Import):
        yield from (Import(0, tuple(alias.name.split("."))) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        package = node.module.split(".") if node.module else []
        yield from (Import(node.level, (*package, alias.name)) for alias in node.names)
    elif isinstance(node, ast.Call) and _called_name(node) in ("import_module", "__import__") and node.args:
        parts = tuple(_text(node.args[0]).split("."))
        if all(part.isidentifier() for part in parts):
            yield Import(0, parts)


def _written_texts(nodes: list[ast.AST]) -> set[ast.AST]:
    """The nodes that spell the path of a file that is written: in the call itself, or in a variable that it uses."""
    written = {each for node in nodes for path in _written_paths(node) for each in ast.walk(path)}
    variables = {ast.unparse(node) for node in written if isinstance(node, ast.Name | ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if any(ast.unparse(target) in variables for target in targets):
                written.update(ast.walk(node.value))
    return written


def _written_paths(node: ast.AST) -> list[ast.expr]:
    if not isinstance(node, ast.Call):
        return []
    name, arguments = _called_name(node), [*node.args, *(keyword.value for keyword in node.keywords)]
    if name == "open" and any(_WRITE_MODE.fullmatch(_text(argument)) for argument in arguments):
        return [node.func, arguments[0]]
    if not _WRITERS.fullmatch(name):
        return []
    named = [keyword.value for keyword in node.keywords if keyword.arg == "filename"]
    return [node.func] if name.startswith("write_") else [node.func, *node.args[:1], *named]
