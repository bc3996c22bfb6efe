import json

import pytest

from koikoi.cli import main


@pytest.mark.parametrize(
    ("words", "document"),
    [
        ("1a 3a 8a", {"yaku": {"sanko": 5}, "total": 5, "points": 5}),
        ("1A,3A 8a 12a", {"yaku": {"shiko": 8}, "total": 8, "points": 16}),
        ("1a 3a --rules nintendo 8a 11a", {"yaku": {"ame-shiko": 7}, "total": 7, "points": 14}),
        ("1a 3a 8a --opponent-calls 2", {"yaku": {"sanko": 5}, "total": 5, "points": 10}),
        ("3a 9a --rules koikoi-japan --calls 2", {"yaku": {"hanami-zake": 3}, "total": 3, "points": 5}),
        ("1a 1b 1c 1d", {"yaku": {}, "total": 0, "points": 0}),
        ("1a 1b 1c 1d --month 1", {"yaku": {"tsukifuda": 4}, "total": 4, "points": 4}),
    ],
)
def test_json(capsys, words, document):
    assert main(["score", *words.split(), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == document


@pytest.mark.parametrize(
    ("cards", "text"), [("3a 8a 9a", "hanami-zake 5 tsukimi-zake 5 total 10 points 20"), ("1a", "No yaku.")]
)
def test_text(capsys, cards, text):
    assert main(["score", *cards.split()]) == 0
    assert capsys.readouterr().out.split() == text.split()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("13a", "'13a' is not a card"),
        ("1a 1A", "1a is named twice"),
        ("1a --month 0", "from 1 to 12"),
        ("1a --opponent-calls -1", "from 0 to 12"),
        ("1a --rules nintedo", "did you mean 'nintendo'?"),
    ],
)
def test_bad_input(capsys, words, message):
    assert main(["score", *words.split()]) == 2
    output = capsys.readouterr()
    assert output.out == ""
    assert message in output.err
