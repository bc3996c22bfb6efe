import json
import pickle
from pathlib import Path

import pytest

from koikoi import InputError, Strategy
from koikoi.engine.text import printable
from koikoi.strategies.players import syntax
from koikoi.strategies.players.parsing import parse_players
from koikoi.strategies.players.spec import PlayerSpec
from tests.strategies.players.bots import spec_of, write, write_bot


@pytest.mark.parametrize(
    ("typed", "name", "form", "class_name", "parameters"),
    [
        ("greedy", "greedy", "builtin", "", {}),
        (" GREEDY ", "GREEDY", "builtin", "", {}),
        ("zero=greedy", "zero", "builtin", "", {}),
        ("my bots/é.py", "é", "file", "", {}),
        ("my bots/é.py:Careful", "é:Careful", "file", "Careful", {}),
        ("my bots/é.py:a=1, b=x.py", "é:a=1, b=x.py", "file", "", {"a": "1", "b": "x.py"}),
        (r"v 2=my bots/é.py:Careful:w=C:\a,b.npz,n=2", "v 2", "file", "Careful", {"w": r"C:\a,b.npz", "n": "2"}),
        ("pack.mod:Bot", "pack.mod:Bot", "module", "Bot", {}),
        ("m=pack.mod:Bot:script=x.py", "m", "module", "Bot", {"script": "x.py"}),
        ("cmd:sh --depth=3", "cmd:sh --depth=3", "command", "", {}),
        ("c=CMD:sh 'my bots/é.py'", "c", "command", "", {}),
    ],
)
def test_every_form(typed, name, form, class_name, parameters):
    write("my bots/é.py", "raise SystemExit('parsing must not run this')")
    write("pack/__init__.py", "raise SystemExit('nor this')")
    write("pack/mod.py")
    spec = spec_of(typed)
    assert (spec.name, spec.form, spec.class_name, dict(spec.parameters)) == (name, form, class_name, parameters)
    assert PlayerSpec.from_dict(json.loads(json.dumps(spec.to_dict()))) == spec == pickle.loads(pickle.dumps(spec))
    assert spec_of(spec.argument) == spec


def test_a_drive_is_part_of_a_path():
    assert syntax.split_name(r"C:\bots\a.py:n=1") == (None, r"C:\bots\a.py:n=1")
    assert syntax.split_path(r"C:\bots\a.PY:Bot:w=D:\b.py") == (r"C:\bots\a.PY", r"Bot:w=D:\b.py")


def test_names_are_distinct():
    specs = parse_players(["greedy", "greedy", "greedy#2=random", "random"], taken=["random"])
    assert [spec.name for spec in specs] == ["greedy", "greedy#3", "greedy#2", "random#2"]


def test_a_path_object_is_a_player_whatever_its_name():
    assert spec_of(write_bot("a=b/bot.py")).target == str(Path("a=b/bot.py").resolve())


class Instance(Strategy):
    def act(self, obs):
        return obs.legal_actions[0]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("gredy", "did you mean 'greedy'"),
        ("mine", "did you mean 'mine.py'"),
        ("greedy:depth=2", "unknown parameter 'depth'"),
        ("ismcts:sim=2", "did you mean 'sims'"),
        ("ismcts:sims=many", "sims must be a whole number"),
        ("ismcts:sims=0", "ismcts:sims=0: sims must be .* from 1"),
        ("greedy:fast", "write key=value"),
        ("mine.py:a=1,a=2", "given twice"),
        ("absent.py", "absent.py: there is no file"),
        ("absent.module:Bot", "no module 'absent.module'"),
        ("bot.js", "cmd:COMMAND"),
        ("cmd:", "a command must follow"),
        ("cmd:'open", "no closing quotation"),
        ("cmd:./absent", "no program './absent'"),
        ("cmd:./bot.js", "name its interpreter"),
        ("=greedy", "the name before"),
        ("a\x1b[2J=greedy", "printable"),
        ("", "is not a player"),
        ("a\0.py", "NUL"),
        pytest.param("x" * 300 + ".py", "no file", id="long path"),
        pytest.param("x" * 5000, "at most 4,096", id="long text"),
        (3, "is not a player"),
        (Instance(), "pass the class Instance"),
    ],
)
def test_bad_players(typed, message):
    write_bot("mine.py")
    write("bot.js")
    with pytest.raises(InputError, match=message):
        spec_of(typed)


@pytest.mark.parametrize("name", ["山田\u3000太郎", "Jean\u00a0Luc", "می\u200cخواهم", "👩\u200d💻"])
def test_a_name_may_have_any_space_or_a_joiner(name):
    assert spec_of(f"{name}=greedy").name == printable(name) == name


@pytest.mark.parametrize("name", ["\u200d", "a\u202eb", "a\u2028b", "a\x1bb"])
def test_a_name_that_is_invisible_or_steers_the_text_is_refused(name):
    with pytest.raises(InputError, match="printable"):
        spec_of(f"{name}=greedy")


def test_a_stored_player_cannot_lead_outside_its_copy():
    stored = spec_of("greedy").to_dict()
    assert not PlayerSpec.from_dict(stored | {"journal": "/any/file"}).journal
    with pytest.raises(InputError, match="outside its copy"):
        PlayerSpec.from_dict(stored | {"files": [{"path": "/a", "place": "../../a", "digest": ""}]})
