"""Writing and loading small bots."""

import textwrap
import zipfile
from pathlib import Path

import numpy as np

from koikoi import Round
from koikoi.strategies.loading.copies import make_copy, moved_to
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players.parsing import parse_players


def write(path, text=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def write_bot(path, top="", members="", act="return obs.legal_actions[0]", name="Bot"):
    """The class begins on line 3 if `top` is one line."""
    body = textwrap.indent(f"{textwrap.dedent(members)}\ndef act(self, obs):\n    {act}\n", "    ")
    return write(path, f"from koikoi import Strategy\n{textwrap.dedent(top)}\nclass {name}(Strategy):\n{body}")


def install(module, **entry_points):
    """A distribution in ./site-packages, which the caller puts on the path."""
    write(f"site-packages/{module}-1.dist-info/METADATA", f"Name: {module}\nVersion: 1\n")
    lines = "".join(f"{name} = {target}\n" for name, target in entry_points.items())
    write(f"site-packages/{module}-1.dist-info/entry_points.txt", f"[koikoi.strategies]\n{lines}")
    return Path("site-packages").absolute()


def wheel(folder, version, requires="", files=None, name="toy"):
    path, info = write(f"{folder}/{name}-{version}-py3-none-any.whl"), f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{name}.py", f"VERSION = {version}")
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
        for path_in_wheel, text in (files or {}).items():
            archive.writestr(path_in_wheel, text)
    return path


def spec_of(player):
    return parse_players([player])[0]


def create(player):
    return load_player(spec_of(player)).create_held(np.random.default_rng(0))


def opening():
    return Round.deal(seed=1).observe()


def kept(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in files}


def copied(spec, home="copy"):
    make_copy(spec, Path(home).absolute())
    return moved_to(spec, Path(home).absolute())


def places(player):
    return {file.place for file in spec_of(player).files}
