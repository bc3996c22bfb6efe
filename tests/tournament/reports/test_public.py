import base64
import dataclasses
import json
import re
import zlib
from datetime import date

import pytest

from koikoi import Standings
from koikoi.cli import main
from koikoi.engine.seeds import choose_secret
from koikoi.tournament.config.describing import extended_run
from koikoi.tournament.config.options import TournamentOptions
from koikoi.tournament.hosting import failures
from koikoi.tournament.reports.summary.remarks import meaning_of
from koikoi.tournament.store import Forfeit, Store, Withdrawal
from koikoi.tournament.store.records.stored import StoredRecords
from tests.tournament.runs import describe, finish, stored_run

SEED = 918_273_645_546
FORFEIT = Forfeit(
    1, 0, 0, "exception: ChosenWords", 'File "/home/org/bot.py"\n  source_line()\nlast words', "rematch /home/org"
)


def everything_shown(capsys, folder, page, *flags):
    """The terminal's report, the JSON, the page, and the replays that are packed into the page."""
    assert main(["report", str(folder), *flags]) == 0
    assert main(["report", str(folder), "--json", "--html", str(page), *flags]) == 0
    html = page.read_text(encoding="utf-8")
    packed = json.loads(re.search(r'id="matches"[^>]*>(.*?)</script>', html, re.DOTALL)[1])
    return capsys.readouterr().out + html + str([zlib.decompress(base64.b64decode(each)) for each in packed.values()])


@pytest.mark.parametrize("secret", ["", choose_secret(SEED)])
def test_a_public_report_gives_nothing_away(capsys, tmp_path, secret):
    config = describe("random", "greedy", "heuristic", pairs=3, seed=SEED, secret=secret, command="koikoi /home/org/x")
    typed = dataclasses.replace(config.players[0], name="cmd:node /home/org/bot.js", name_is_typed=True)
    config = dataclasses.replace(config, players=(typed, *config.players[1:]))
    with Store.open(stored_run(tmp_path / "season-folder", config, forfeits=[FORFEIT]), write=True) as store:
        store.withdraw(Withdrawal(0, "too many (the last: exception: ChosenWords)", {0: 3, 1: 3}))
        match_seeds = {str(record.seed) for record in StoredRecords(store)}
    private = [str(SEED), "season-folder", "/home/org", "source_line", "last words", "ChosenWords"]
    shown = everything_shown(capsys, store.folder, tmp_path / "private.html")
    assert [each for each in private if each not in shown] == []
    shown = everything_shown(capsys, store.folder, tmp_path / "public.html", "--public")
    assert [each for each in {*private, *match_seeds, config.secret or str(SEED)} if each in shown] == []
    assert ("one set of deals" in shown) == (not secret)
    assert ('"hands":[' in shown) == bool(secret), "only an isolated run's deals never come again"
    assert not re.search(r"koikoi (replay|resume|report|rematch|duel|tournament)|--json", shown)
    assert "Its code raised an error." in shown
    assert f"<time>{date.today()}</time>" in shown
    public, whole = Standings.load(store.folder, public=True), Standings.load(store.folder)
    assert [(each.elo, each.forfeits) for each in public.players] == [
        (each.elo, each.forfeits) for each in whole.players
    ]


def test_an_old_version_is_labelled_and_counts_for_nobody_else(capsys, tmp_path):
    with Store.open(stored_run(tmp_path, describe("ann=heuristic", "greedy", "random", pairs=20)), write=True) as store:
        store.extend(extended_run(store.config, TournamentOptions(replace={"ann": "random"}), print))
        finish(store)
    standings = Standings.load(tmp_path)
    old, new = standings["ann@1"], standings["ann"]
    assert (old.retired, old.withdrawn, old.matches, new.retired, new.matches) == (True, False, 80, False, 80)
    assert new.elo_high < old.elo_low
    assert standings.complete
    assert standings.players[0] == old
    assert re.search(r"^ ?1  greedy .*^ ?-  ann@1 \(retired\)", str(standings), re.MULTILINE | re.DOTALL)
    assert [gap.better for gap in standings.best_gaps] == [player.name for player in standings.ranked[:2]]
    assert "ann@1" in everything_shown(capsys, tmp_path, tmp_path / "page.html")


def test_every_reason_for_a_forfeit_has_a_meaning():
    reasons = [
        value
        for name, value in vars(failures).items()
        if name.isupper() and str(value).replace(" ", "").isalpha() and name[0] != "_" and isinstance(value, str)
    ]
    assert len(reasons) >= 6
    assert all(map(meaning_of, [*reasons, "exception: KeyError", "exit", "protocol error"]))


def test_an_unfinished_public_report_names_no_command(capsys, tmp_path):
    Store.create(tmp_path, describe()).close()
    assert "koikoi resume" in everything_shown(capsys, tmp_path, tmp_path / "page.html")
    assert "koikoi resume" not in everything_shown(capsys, tmp_path, tmp_path / "page.html", "--public")


def test_only_a_name_that_was_typed_with_a_path_is_withheld(tmp_path):
    (entry := tmp_path / "entry").mkdir()
    (entry / "bot.toml").write_text('name = "AC/DC: live/loud"\ncommand = "node bot.js"\n', encoding="utf-8")
    Store.create(tmp_path / "run", describe(entry, "cmd:node /home/org/bot.js", "ismcts:sims=10")).close()
    public = Standings.load(tmp_path / "run", public=True)
    assert public.config.names == ("AC/DC: live/loud", "cmd #2", "ismcts:sims=10")
