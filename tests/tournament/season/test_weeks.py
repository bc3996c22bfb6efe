"""A season over several weeks, as a teacher runs it."""

import json
import shutil
from pathlib import Path

import pytest

from koikoi import InputError, iter_matches, run_season, run_tournament
from koikoi.cli import main
from koikoi.tournament.running.session import RunSession
from koikoi.tournament.season import updating
from koikoi.tournament.store import Store
from tests.strategies.players.bots import kept, write, write_bot
from tests.tournament.season.test_entries import zipped

SMALL = {"out": "season", "matches": 10, "months": 1, "workers": 1, "trusted": True}


def week(**options):
    standings = run_season("entries", ["greedy"], **SMALL | options)
    return {player.name for player in standings.ranked}, dict(standings.refused)


def played():
    with Store.open("season") as store:
        assert store.missing() == []
        return store.config.names, sum(map(store.counted_pairs, range(len(store.config.pairings))))


def feedback(name):
    return "".join(path.read_text(encoding="utf-8") for path in Path("season/feedback", name).iterdir())


def test_entries_join_change_fail_and_retire():
    write_bot("entries/ann.py", act="print('secret of ann'); return obs.legal_actions[-1]")
    write_bot("entries/bob/final/bot.py")
    write_bot("entries/cy.py", act="return 1 / 0")
    write_bot("entries/Greedy.py")
    ranked, refused = week()
    assert (ranked, set(refused)) == ({"ann", "bob", "greedy"}, {"cy", "Greedy"})
    assert 'File "cy.py", line 6' in refused["cy"]
    assert "ZeroDivisionError" in feedback("cy")
    assert {"check.txt", "forfeits.txt", "printed.txt", "matches.csv", "loss-1.html"} <= kept("season/feedback/ann")
    assert "secret of ann" in feedback("ann")
    assert "secret of ann" not in feedback("bob") + Path("season/public/index.html").read_text(encoding="utf-8")
    first = played()

    zipped("entries/BOB.zip", {"bot.py": Path("entries/bob/final/bot.py").read_text()})
    shutil.rmtree("entries/bob"), Path("entries/cy.py").unlink()
    good = Path("entries/ann.py").read_text()
    write("entries/ann.py", "def (")
    ranked, refused = week(matches=12)
    assert ranked == {"ann", "bob", "greedy"}
    assert "last good version plays on" in refused["ann"]
    assert played() == (first[0], 18)

    write("entries/ann.py", good), Path("entries/BOB.zip").unlink()
    assert week(matches=12)[0] == {"ann", "greedy"}
    assert "is fit" in Path("season/feedback/ann/check.txt").read_text()
    assert played() == (first[0], 18)

    write_bot("entries/ann.py")
    assert week(matches=12)[0] == {"ann", "greedy"}
    assert played() == (("greedy", "ann@1", "bob", "ann"), 24)
    assert "secret of ann" not in feedback("ann")


def test_no_deal_comes_again_in_a_trusted_season():
    write_bot("entries/ann.py"), week()
    write_bot("entries/bob.py"), week(matches=12)
    deals = [tuple(record.rounds[0].rewound().observe(0).hand) for record in iter_matches("season")]
    assert len(set(deals)) == len(deals) == 36
    run_tournament(["greedy", "random"], matches=2, out="plain", workers=1)
    with pytest.raises(InputError, match="deals come again"):
        week(out="plain")


def test_a_forfeit_is_told_to_its_author_alone():
    members = "def start_match(self, obs): assert self.rng.bit_generator.seed_seq.entropy[1] != 12, 'my bug'"
    write_bot("entries/ann.py", members=members), write_bot("entries/bob.py")
    assert week(matches=30)[1] == {}
    assert 'File "ann.py", line 4' in Path("season/feedback/ann/forfeits.txt").read_text()
    assert "my bug" not in feedback("bob")
    assert str(Path.cwd()) not in feedback("ann")


def test_an_entry_that_no_longer_loads_stops_nobody_and_can_come_back():
    write_bot("entries/ann.py", f"import os; assert not os.path.exists({str(Path('broken').absolute())!r})")
    week()
    write("broken"), write_bot("entries/bob.py")
    ranked, refused = week()
    assert (ranked, list(refused)) == ({"bob", "greedy"}, ["ann"])
    Path("broken").unlink()
    assert week() == ({"ann", "bob", "greedy"}, {})


@pytest.mark.parametrize(("owner", "step"), [(Store, "create"), (RunSession, "_judge"), (updating, "write_results")])
def test_the_same_command_finishes_what_a_kill_broke_off(monkeypatch, owner, step):
    def die(*_, **__):
        shutil.copytree("season", "killed")  # as it is now, with no tidying up
        raise KeyboardInterrupt

    write_bot("entries/ann.py")
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, die)
        with pytest.raises(KeyboardInterrupt):
            week()
    shutil.rmtree("season"), Path("killed").rename("season")
    assert week() == ({"ann", "greedy"}, {})
    assert played() == (("greedy", "ann"), 5)
    assert "matches.csv" in kept("season/feedback/ann")


def test_the_organisers_mistakes_cost_nothing():
    write_bot("entries/ann.py"), write("other/players/mine"), write("empty/notes.txt")
    week()
    before = played()
    for folder, options, message in [
        ("absent", {}, "cannot read the folder"),
        ("empty", {}, "no entries"),
        ("entries", {"trusted": False}, "add --trusted"),
        ("entries", {"months": 2}, "rules"),
        ("entries", {"out": None}, "--out"),
        ("entries", {"out": "other"}, "could overwrite"),
    ]:
        with pytest.raises(InputError, match=message):
            run_season(folder, **SMALL | options)
    assert (played(), kept("other")) == (before, {"players/mine"})


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_the_command_isolates_and_prints_json(capsys):
    write_bot("entries/ann.py", f"import os; assert not os.path.exists({str(write('private').absolute())!r})")
    write("entries/bob.rar")
    assert main(["season", "entries", "greedy", "--out", "season", "--matches", "2", "--months", "1", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert {player["name"] for player in document["players"]} == {"ann", "greedy"}
    assert document["refused"] == [{"name": "bob", "message": "bob.rar is not a folder, a zip or a .py file"}]
