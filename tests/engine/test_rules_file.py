import json
import re
import tomllib

import pytest
from hypothesis import given

from koikoi import InputError, Rules, load_rules, score_pile
from koikoi.engine.rules_file import rules_text
from tests import reference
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
        TEXT.replace('"\n', "\N{FULLWIDTH QUOTATION MARK}\n"),
        TEXT.replace("nintendo", "\uff4eintendo").replace("months", '"\uff4donths"'),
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
        pytest.param('[yaku."bébé"]\ncards = "1a"\npoints = 1'.encode("cp1252"), "is not in UTF-8", id="cp1252"),
        ("months: 6", "not valid TOML"),
        ("[yaku.五鳥]", "goes in quotes"),
        pytest.param("months = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("months = " + "9" * 5000, "not valid TOML", id="long"),
        pytest.param('base = "' + '\\"' * 30_000, "not valid TOML", id="unclosed"),
        pytest.param("#" * 70_000, "at most 65,536 characters", id="large"),
    ],
)
def test_every_error_is_named(load, content, message):
    with pytest.raises(InputError, match=rf"house\.toml.*{re.escape(message)}"):
        load(content)


OWN = '[yaku.birds]\ncards = "2a 4a 8b"\npoints = 5\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# months\n\nMONTHS = 13\n", "months must be"),
        (OWN.replace("4a", "13a"), "yaku.birds.cards: '13a' is not a card: use a month"),
        (OWN.replace('"2a 4a 8b"', '[\n"2a",\n"2a",\n]'), "2a is named twice"),
        (OWN.replace("2a 4a 8b", ""), "yaku.birds.cards is empty"),
        (OWN + "needs = 4\nextras = true", "needs 4 of only 3 cards: lower needs"),
        (OWN + "needs = 0", "yaku.birds.needs must be a whole number from 1"),
        (OWN + 'void_with = "2a 11a"', "takes 2a, so take that out of its void_with"),
        (OWN + "extra = true", "did you mean 'extras'?"),
        (OWN + "extras = 1", "yaku.birds.extras must be true or false"),
        (OWN + "any_month = true", "yaku.birds takes no any_month"),
        (OWN + "months = 6", "'months' is an option, so it belongs above [yaku]"),
        (OWN + OWN.replace("birds", "Birds"), "'Birds' is set twice"),
        (OWN.replace("birds", "inoshikacho").replace("2a 4a 8b", "6a 7a 10a"), "repeats the built-in ino-shika-cho"),
        (OWN.replace("2a 4a 8b", "1a 3a 8a 12a") + "needs = 3", "repeats the built-in sanko"),
        (OWN.replace("points = 5", ""), "has no points: add a line"),
        (OWN.replace("birds", "months"), "'months' clashes"),
        (OWN.replace("birds", '"a\\u001bb"'), "1 to 40 printable characters"),
        (OWN.replace("birds", "aka-tan"), "the cards of aka-tan are fixed"),
        (OWN.replace("birds", "tane"), "needs 5 of only 3 cards"),
        (OWN.replace("birds", "teshi"), "yaku.teshi takes no cards"),
        ("\n[yaku.hanami-sake]\npoints = 3", "did you mean 'hanami-zake'?"),
        ("".join(OWN.replace("birds", f"b{number}") for number in range(17)), "may define 16 yaku"),
    ],
)
def test_a_bad_definition_is_refused_with_its_key(load, content, message):
    with pytest.raises(InputError, match=rf"house\.toml: .*{re.escape(message)}"):
        load(content)


@pytest.mark.parametrize(
    "content",
    [
        "[yaku]\ngoko = 15\n[yaku.aka-tan]\npoints = 6\nextras = false",
        "[yaku.aka-tan]\npoints = 6\nextras = false\n[yaku]\ngoko = 15",
        "[yaku]\ngoko = 15\naka-tan = { points = 6, extras = false }",
        "yaku.goko.points = 15\nyaku.aka-tan.points = 6\nyaku.aka-tan.extras = false",
        "[YAKU]\nGOKO = 15\naka_tan = 6\n[yaku.Aka-Tan]\nExtras = False",
    ],
)
def test_short_and_table_forms_mix(load, content):
    assert load(content) == Rules(yaku={"goko": 15, "aka-tan": {"points": 6, "extras": False}})


@pytest.mark.parametrize(
    "name", ["Five_Birds", "五鳥", '<b>A="B" #1</b>', "a.b 🐦", "五鳥\u3000①\uff01", "ｺﾞﾄﾘ", "🐦\u200d⬛"]
)
def test_a_yaku_keeps_its_name_as_written(load, name):
    rules = load(OWN.replace("birds", f"'{name}'"))
    assert rules.yaku[name] == 5
    assert load(rules_text(rules)) == rules


def test_a_built_in_may_be_renamed_and_a_stored_repeat_still_opens():
    boar = {"boar": {"cards": "6a 7a 10a", "points": 5}}
    with pytest.raises(InputError, match="repeats the built-in ino-shika-cho"):
        Rules(yaku=boar)
    stored = Rules(yaku=boar | {"ino-shika-cho": 0}).to_dict()
    stored["yaku"]["ino-shika-cho"] = 5
    assert score_pile("6a 7a 10a", Rules.from_dict(stored).replace(months=3)).total == 10


def test_a_missing_file_and_an_unknown_preset(tmp_path):
    with pytest.raises(InputError, match=r"cannot read the rules file .*absent\.toml"):
        load_rules(tmp_path / "absent.toml")
    with pytest.raises(InputError, match="did you mean 'classic'"):
        load_rules("clasic")


@examples(30)
@given(option_mixes)
def test_rules_survive_json_and_toml(options):
    rules = Rules(**options)
    restored = Rules.from_dict(json.loads(json.dumps(rules.to_dict())))
    assert (restored, hash(restored), restored.definitions) == (rules, hash(rules), rules.definitions)
    assert Rules.from_dict(tomllib.loads(rules_text(rules))) == rules
    assert all(restored.to_dict()[name] == options[name] for name in reference.CLASSIC)
