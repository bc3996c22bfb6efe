import json
import shutil
from itertools import islice

import pytest

from koikoi import InputError, Match, Rules, iter_matches, load_match
from koikoi.tournament.store import Forfeit
from koikoi.tournament.store.records import to_line, write_record
from koikoi.tournament.store.records.files import MAX_RECORD_LENGTH
from tests.tournament.runs import describe, stored_run

VARIANTS = Rules(blind_match=True, field_multiplier=True, koikoi_limit=2, oya_ken=6, months=6)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return stored_run(tmp_path_factory.mktemp("run"), describe("grün=greedy", "random", pairs=2, months=3))


@pytest.fixture(scope="module")
def lines(run):
    return read_back(run)


def read_back(path):
    return "".join(map(to_line, iter_matches(path)))


@pytest.mark.parametrize("rules", ["classic", "nintendo", "koikoi-japan", VARIANTS])
def test_a_run_and_its_export_hold_the_same_records(tmp_path, rules):
    config = describe("random", "random", pairs=8, rules=rules)
    exported = read_back(stored_run(tmp_path, config, 3, [Forfeit(1, 1, 0, "exit", "how")]))
    (tmp_path / "export.jsonl").write_text(exported)
    assert read_back(tmp_path / "export.jsonl") == exported
    forfeited = load_match(tmp_path / "export.jsonl", 4)
    assert (forfeited.forfeit, forfeited.winner, forfeited.finished) == ((1, "exit", "how"), 0, True)


def test_a_record_gives_the_observations_of_the_match_itself(run):
    record = load_match(run, match=4)
    assert (record.number, record.names, record.pair) == (4, ("random", "grün"), 1)
    match, step, last = Match(record.rules, seed=record.seed, pair=record.pair), 0, None
    for round_number, turn, seat, observation, action in record.decisions():
        step, last = step + 1 if last == (round_number, turn) else 1, (round_number, turn)
        assert str(observation) == str(match.observe()) == str(record.observation(round_number, turn, step))
        assert seat == match.player
        match.apply(action)
    assert (match.is_over, match.score, match.winner) == (True, record.score, record.winner)


@pytest.mark.parametrize(
    ("place", "message"), [((4,), "round must"), ((2, 30), "turn must"), ((2, 1, 9), "step must"), ((), "break off")]
)
def test_a_decision_that_was_not_made(run, place, message):
    with pytest.raises(InputError, match=message):
        load_match(run, 3).observation(*place)


def test_a_saved_match_keeps_its_number(tmp_path, run):
    write_record(load_match(run, 3), path := tmp_path / "one.jsonl")
    assert str(load_match(path)) == str(load_match(path, 3)) == str(load_match(run, 3))
    with pytest.raises(InputError, match="no match 1: it has only match 3"):
        load_match(path, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\n \n"])
def test_files_as_people_save_them(tmp_path, lines, encoding, line_end):
    text = (
        "\n" + lines.replace("play 1", "PLAY 1").replace("\\u00fc", "ü").replace('"dealer":1', '"dealer":1.0').rstrip()
    )
    (path := tmp_path / "saved.txt").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_back(path) == lines


def test_whole_numbers_may_have_a_point_even_in_the_rules(tmp_path, lines):
    floats = [json.dumps(json.loads(line, parse_int=float)) for line in lines.splitlines()]
    (path := tmp_path / "floats.jsonl").write_text("\n".join(floats))
    assert read_back(path) == lines


def test_matches_laid_out_over_lines_and_files_that_were_joined(tmp_path, lines):
    pretty = [json.dumps(json.loads(line), indent=2, sort_keys=True).encode("utf-8-sig") for line in lines.splitlines()]
    (path := tmp_path / "pretty.json").write_bytes(b"".join(pretty))
    assert read_back(path) == lines


def test_a_file_is_read_across_its_parts(tmp_path, lines, monkeypatch):
    monkeypatch.setattr("koikoi.tournament.store.records.files.MAX_RECORD_LENGTH", 2000)
    (path := tmp_path / "long.jsonl").write_text(lines * 5 + "\n" * 9000 + lines[:-1] + "\n?")
    matches = iter_matches(path, player="grün")
    assert "".join(map(to_line, islice(matches, 24))) == lines * 6
    with pytest.raises(InputError, match="line 9025, is not a match record"):
        next(matches)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: " \n", "is empty"),
        (lambda text: text[:-100], "line 4, is damaged or cut short"),
        (lambda text: text[:10], "cut short"),
        (lambda text: "match,pair\n1,0\n", "not a match record"),
        (lambda text: '{"name": "koikoi"}', "not a match record"),
        (lambda text: json.dumps(list(map(json.loads, text.splitlines())), indent=2), "is a JSON array"),
        (lambda text: text.replace('"months":3', '"months":2.5'), "months must be"),
        (lambda text: text + "[1]", "line 5, is not a match record"),
        (lambda text: '{"a":' + "[" * 100_000 + "}", "not a match record"),
        (lambda text: '{"a": "' + " " * MAX_RECORD_LENGTH + '"}', "too large"),
        (lambda text: "{\n" + '"a": 1,\n' * (MAX_RECORD_LENGTH // 6), "too large"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer koikoi"),
        (lambda text: text.replace('"dealer":', '"dealer";'), "line 1, is damaged or cut short: it is not valid JSON"),
        (lambda text: text.replace('"dealer":', '"dealt":'), "line 1, is damaged: .*missing .*`dealer`.*rounds"),
        (lambda text: text.replace('"finished":true', '"finished":1'), "Expected `bool`, got `int` .*finished"),
        (lambda text: text.replace("play 1", "play 4"), "is not an action|does not follow the rules: match 1, round"),
        (lambda text: text.replace('"months":3', '"months":13'), "months must be"),
    ],
)
def test_a_bad_file_says_what_is_wrong(tmp_path, lines, spoil, message):
    (path := tmp_path / "bad.jsonl").write_text(spoil(lines))
    with pytest.raises(InputError, match=message):
        read_back(path)


def test_a_missing_source(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        load_match(tmp_path / "nothing.json")
    with pytest.raises(InputError, match="holds no matches"):
        load_match(tmp_path)


def test_a_human_match(shared_data):
    record = load_match(shared_data / "koikoi-ai" / "1.json")
    assert (record.names, record.score, record.winner, record.points[0]) == (("Guan-1", "Guan-2"), (29, 31), 1, (7, 0))


def test_the_unfinished_human_match_breaks_off_at_its_saved_position(tmp_path, shared_data):
    write_record(load_match(shared_data / "koikoi-ai" / "unfinished.json"), tmp_path / "ours.jsonl")
    record = load_match(tmp_path / "ours.jsonl")
    assert (record.finished, record.winner, record.points) == (False, None, ())
    assert str(record.observation().hand) == "3a 3d 5c 5d 8d 9c"


def test_a_folder_is_counted_in_natural_order(tmp_path, shared_data):
    for name in ("10.json", "2.json"):
        shutil.copy(shared_data / "koikoi-ai" / name, tmp_path)
    assert load_match(tmp_path, 2).points == load_match(tmp_path / "10.json").points
