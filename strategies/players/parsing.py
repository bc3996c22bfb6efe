"""From what the user types to `PlayerSpec`s. No code of a bot runs here."""

import dataclasses
import inspect
import os
import shutil
import sys
from collections.abc import Iterable
from os.path import isdir, isfile
from pathlib import Path
from typing import Any

from koikoi.engine.errors import InputError, unknown
from koikoi.strategies.base import Strategy
from koikoi.strategies.builtin import BUILTIN_NAMES, builtin_class
from koikoi.strategies.players import syntax
from koikoi.strategies.players.files import named_path, with_files, with_named_files
from koikoi.strategies.players.folders import folder_player
from koikoi.strategies.players.modules import import_root, installed_strategies
from koikoi.strategies.players.parameters import convert_parameters
from koikoi.strategies.players.spec import Form, PlayerSpec, held_classes

PlayerLike = str | os.PathLike[str] | type[Strategy] | PlayerSpec

_FORMS = "a built-in's name, FILE.py, FOLDER, package.module:Class or cmd:COMMAND"


def parse_players(
    players: Iterable[PlayerLike], *, taken: Iterable[str] = (), confined: bool = False
) -> tuple[PlayerSpec, ...]:
    """Specs with names that differ from one another and from those `taken`. A repeated name gets "#2", and so on.

    A name that only a bot.toml gives a player comes last, so that nobody can take a rival's.
    A `confined` player, as a stranger's must be, has no files but its folder or those that were typed.
    """
    specs, yielding, faults, used = [], [], [], set(taken)
    for player in players:
        try:
            specs.append(_parse(player, confined))
            yielding.append(_names_itself(player, specs[-1]))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))
    wanted = {spec.name for spec in specs}
    for index, spec in sorted(enumerate(specs), key=lambda each: yielding[each[0]]):
        name, number = spec.name, 1
        while name in used or (number > 1 and name in wanted):
            number += 1
            name = f"{spec.name}#{number}"
        used.add(name)
        specs[index] = dataclasses.replace(spec, name=name)
    return tuple(specs)


def _names_itself(player: PlayerLike, spec: PlayerSpec) -> bool:
    is_typed = isinstance(player, str) and syntax.split_name(player)[0] is not None
    is_folders = spec.name.partition(":")[0].casefold() == Path(spec.directory).name.casefold()
    return spec.is_folder and not (is_typed or is_folders)


def _parse(player: PlayerLike, confined: bool) -> PlayerSpec:
    if isinstance(player, PlayerSpec):
        return player
    if isinstance(player, type) and issubclass(player, Strategy):
        return _class(player, confined)
    if isinstance(player, Strategy):
        raise InputError(f"pass the class {type(player).__name__}, not an instance: each match makes its own")
    if not isinstance(player, str | os.PathLike):
        raise InputError(f"{player!r} is not a player: use a subclass of Strategy, {_FORMS}")
    name, text = syntax.split_name(player) if isinstance(player, str) else (None, os.fspath(player))
    try:
        spec = _form(text)
        spec = spec if not spec or spec.is_folder else with_named_files(spec, confined=confined)
    except InputError as error:
        raise InputError(f"{text}: {error}") from None
    except OSError as error:
        raise InputError(f"{text}: cannot read {error.filename}: {error.strerror}") from None
    if not spec:
        raise _unknown(text)
    return dataclasses.replace(spec, name=name, name_is_typed=False) if name else spec


def _form(text: str) -> PlayerSpec | None:
    head, _, rest = text.partition(":")
    if head.lower() == "cmd":
        return _command(text, rest)
    if head.lower() in BUILTIN_NAMES:
        strategy, typed = builtin_class(head.lower()), syntax.split_parameters(rest)
        specimen = strategy(**convert_parameters(strategy, typed, Path.cwd()))  # it checks the ranges itself
        return _spec(text, Form.BUILTIN, target=head.lower(), parameters=typed, version=str(specimen.version))
    if (file := syntax.split_path(text)) and not isdir(named_path(file[0], Path.cwd())):
        return _file(text, *file)
    installed = installed_strategies()
    if entry := installed.get(head) or {name.lower(): each for name, each in installed.items()}.get(head.lower()):
        return _module(text, Form.ENTRY_POINT, entry.module, entry.attr or "", rest)
    class_name, parameters = syntax.split_class(rest)
    for path, given in ((text, ""), (head, "" if class_name else parameters)):
        if path and (path == text or given) and isdir(folder := named_path(path, Path.cwd())):
            return folder_player(text, folder, given)
    is_module = all(part.isidentifier() for part in head.split(".")) and class_name
    return _module(text, Form.MODULE, head, class_name, parameters) if is_module else None


def _unknown(text: str) -> InputError:
    head = text.partition(":")[0]
    if isfile(f"{head}.py"):
        return InputError(f"unknown player {head!r}; did you mean {head + '.py'!r}?")
    if isfile(head):
        return InputError(f"{head} is not a .py file; to run a program as a player, write cmd:COMMAND")
    if not head or any(mark in head for mark in "./\\"):
        return InputError(f"{text!r} is not a player: use {_FORMS}")
    return unknown("player", head, [*BUILTIN_NAMES, *installed_strategies()])


def _spec(text: str, form: Form, **fields: Any) -> PlayerSpec:
    return PlayerSpec(name=text, text=text, form=form, directory=str(Path.cwd()), **fields)


def _file(text: str, path: str, rest: str) -> PlayerSpec:
    if not isfile(file := named_path(path, Path.cwd())):
        raise InputError("there is no file of that name; `koikoi new PATH` writes a bot to start from")
    Path(path).expanduser().open("rb").close()  # as typed, so that a bot's journal shows how it names a held one
    class_name, parameters = syntax.split_class(rest)
    typed = syntax.split_parameters(parameters)
    spec = _spec(text, Form.FILE, target=str(file.resolve()), class_name=class_name, parameters=typed)
    return dataclasses.replace(spec, name=f"{file.stem}:{rest}" if rest else file.stem, name_is_typed=bool(rest))


def _module(text: str, form: Form, module: str, class_name: str, parameters: str) -> PlayerSpec:
    root = "" if module.startswith("koikoi.") else import_root(module, Path.cwd())
    if root is None:
        raise InputError(f"there is no module {module!r}, here or installed; a player is {_FORMS}")
    typed = syntax.split_parameters(parameters)
    return _spec(text, form, target=module, class_name=class_name, parameters=typed, import_root=str(root))


def _command(text: str, line: str) -> PlayerSpec:
    words = syntax.split_command(line)
    program = named_path(words[0], Path.cwd())
    if not shutil.which(os.path.expanduser(words[0])):
        if not isfile(program):
            raise InputError(f"there is no program {words[0]!r}; put quotes round a path with spaces")
        fix = f"write ./{words[0]}" if os.access(program, os.X_OK) else "name its interpreter first, or use chmod +x"
        raise InputError(f"cannot run {words[0]}; {fix}")
    return _spec(text, Form.COMMAND, command=words)


def _class(strategy: type[Strategy], confined: bool) -> PlayerSpec:
    module, class_name = strategy.__module__, strategy.__qualname__
    file = getattr(inspect.getmodule(strategy), "__file__", None)
    if module != "__main__" and (module.startswith("koikoi.") or import_root(module, Path.cwd())):
        spec = _module(f"{module}:{class_name}", Form.MODULE, module, class_name, "")
    elif file and file.endswith(".py") and isfile(file):
        spec = _file(f"{file}:{class_name}", file, class_name)
    else:  # typed at a prompt or in a notebook
        spec = _spec(class_name, Form.MODULE, target=module, class_name=class_name)
    held_classes[handle := f"{os.getpid()}-{id(strategy)}"] = strategy
    spec = dataclasses.replace(spec, name=strategy.__name__, name_is_typed=False, handle=handle)
    spec = with_named_files(spec, confined=confined)
    if spec.form != Form.FILE or confined:
        return spec
    # A script is not run again to be tried, so what it has imported from its own folder is looked up.
    folder, imported = Path(spec.target).parent, [getattr(each, "__file__", None) for each in [*sys.modules.values()]]
    sources = [Path(each) for each in imported if isinstance(each, str) and each.startswith(f"{folder}{os.sep}")]
    neighbours = [path for path in sources if isfile(path) and "site-packages" not in path.parts]
    return with_files(spec, [*(Path(file.path) for file in spec.files), *sorted(neighbours)])
