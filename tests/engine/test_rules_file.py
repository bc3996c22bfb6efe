import json
import re

import pytest
from hypothesis import given

from koikoi import InputError, Rules, load_rules
from tests.engine.compare import examples, option_mixes

TEXT = 'base = "nintendo"\nmonths = 6\nkoikoi_limit = "unlimited"\n\n[yaku]\nhanami-zake = 0\n'
MEANT = Rules.preset("nintendo").replace(months=6, koikoi_limit="unlimited", yaku={"hanami-zake": 0})


@pytest.fixture
def load(tmp_path):
    def write_and_load(content):
        path = tmp_path / "house.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_rules(path)

    return write_and_load


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.upper(),
        TEXT.replace("\n", "\r\n\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("koikoi_limit", "koikoi-limit").replace("hanami-zake", "hanami_zake"),
        TEXT.replace(" ", "\N{NO-BREAK SPACE}"),
        TEXT.replace("= 6", "\N{FULLWIDTH EQUALS SIGN}\N{IDEOGRAPHIC SPACE}\N{FULLWIDTH DIGIT SIX}"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        f"# règles\n{TEXT}".encode("cp1252"),
    ],
)
def test_files_as_people_save_them(load, content):
    assert load(content) == MEANT


def test_a_file_changes_only_what_it_names(load):
    assert load("") == Rules()
    assert load(TEXT).yaku["tsukifuda"] == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("month = 6", "unknown rules option 'month'; did you mean 'months'?"),
        ("zzz = 6", "the choices are: months, "),
        ('base = "nintedo"', "did you mean 'nintendo'?"),
        ("base = 3", "unknown preset 3"),
        ("[yaku]\ngokou = 15", "unknown yaku 'gokou'; did you mean 'goko'?"),
        ("[yaku]\ngoko = -1", "yaku.goko must be a whole number from 0 to 1,000, not -1"),
        ("[yaku]\nmonths = 6", "'months' is an option, so it belongs above [yaku]"),
        ("[yakus]\ngoko = 15", "did you mean 'yaku'?"),
        ("goko = 15", "belongs under [yaku]"),
        ("yaku = 3", "yaku must be a table"),
        ("months = 13", "months must be a whole number from 1 to 12, not 13"),
        ("months = 6.5", "not 6.5"),
        ("months = true", "months must be a whole number"),
        ('koikoi_limit = "many"', 'from 0 to 100 or "unlimited"'),
        ("blind_match = 1", "blind_match must be true or false"),
        ('sake_cup = "eiter"', "did you mean 'either'?"),
        ("oya_ken = 1\noya-ken = 6", "oya_ken is set twice"),
        ("months = 6\nmonths = 12\n", "line 2"),
        ("months: 6", "not valid TOML"),
        pytest.param("months = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("months = " + "9" * 5000, "not valid TOML", id="long"),
        pytest.param("#" * 70_000, "at most 65,536 bytes", id="large"),
    ],
)
def test_every_error_is_named(load, content, message):
    with pytest.raises(InputError, match=rf"house\.toml.*{re.escape(message)}"):
        load(content)


def test_a_missing_file_and_an_unknown_preset(tmp_path):
    with pytest.raises(InputError, match=r"cannot read the rules file .*absent\.toml"):
        load_rules(tmp_path / "absent.toml")
    with pytest.raises(InputError, match="did you mean 'classic'"):
        load_rules("clasic")


@examples(30)
@given(option_mixes)
def test_rules_survive_json(options):
    rules = Rules(**options)
    restored = Rules.from_dict(json.loads(json.dumps(rules.to_dict())))
    assert (restored, hash(restored), restored.to_dict()) == (rules, hash(rules), options)
