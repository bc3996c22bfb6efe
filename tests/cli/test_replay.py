import pytest

from koikoi.cli import main
from koikoi.tournament.store.records import load_match, to_line
from tests.tournament.runs import describe, stored_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return stored_run(tmp_path_factory.mktemp("run"), describe(pairs=2, months=2))


@pytest.fixture
def record_file(run, tmp_path):
    path = tmp_path / "match.jsonl"
    path.write_text(to_line(load_match(run, 2)), encoding="utf-8")
    return path


def replay(*words):
    return main(["replay", *map(str, words)])


def test_a_run_and_its_record_print_the_same_match(run, record_file, capsys):
    assert replay(run, "--match", 2) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Match 2: random against greedy\n")
    assert replay(record_file) == 0
    assert capsys.readouterr().out == printed


def test_html_goes_to_a_file_in_a_new_folder(run, tmp_path, capsys):
    assert replay(run, "--html", tmp_path / "new" / "match.html") == 0
    assert "<title>greedy against random" in (tmp_path / "new" / "match.html").read_text(encoding="utf-8")
    assert capsys.readouterr().out == ""


def test_an_unfinished_human_match_is_no_error(shared_data, capsys):
    assert replay(shared_data / "koikoi-ai" / "unfinished.json") == 0
    assert capsys.readouterr().out.splitlines()[-2] == "The match is unfinished."


def test_bad_input_names_its_cause_and_loses_nothing(run, record_file, tmp_path, capsys):
    saved = record_file.read_bytes()
    for words, cause in (
        ([tmp_path / "absent"], "does not exist"),
        ([run, "--match", 5], "from 1 to 4"),
        ([run, "--html", tmp_path], f"cannot write {tmp_path}"),
        ([record_file, "--html", record_file], "would be lost"),
        ([run, "--html", run / "run.sqlite-wal"], "never overwritten"),
    ):
        assert replay(*words) == 2
        assert cause in capsys.readouterr().err
    assert record_file.read_bytes() == saved
