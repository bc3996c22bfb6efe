import json
import shutil
from pathlib import Path

from koikoi import run_tournament
from koikoi.cli import main
from tests.strategies.players.bots import write_bot
from tests.tournament.running.support import needs_sandbox


def test_a_season_takes_a_resubmission_and_goes_on_elsewhere(capsys, monkeypatch, tmp_path):
    def extend(*words):
        status = main(["tournament", "--extend", "season", *words, "--debug", "--json"])
        printed = capsys.readouterr()
        return printed.err if status else {each["name"]: each for each in json.loads(printed.out)["players"]}

    monkeypatch.chdir(tmp_path)
    write_bot("entries/ann/bot.py", act="return 1 / 0"), write_bot("entries/bob/bot.py")
    run_tournament(["entries/ann/", "entries/bob/", "greedy"], matches=20, months=1, seed=1, out="season", debug=True)
    write_bot("entries/ann/bot.py"), write_bot("late/ann/bot.py", "# another")
    write_bot("entries/bob/bot.py", "# edited")
    assert "--replace" in extend("--matches", "30")
    write_bot("entries/bob/bot.py")
    assert "--replace ann=late/ann" in extend("late/ann")
    players = extend("--replace", "ann=entries/ann")
    assert [players["ann@1"][key] for key in ("retired", "withdrawn", "wins")] == [True, True, 0]
    assert [players["ann"][key] for key in ("retired", "forfeits", "matches")] == [False, 0, 40]
    assert "1 / 0" in Path("season/players/ann/bot.py").read_text()

    shutil.move("season", "elsewhere/season")
    shutil.rmtree("entries")
    monkeypatch.chdir("elsewhere")
    players = extend("--retire", "bob", "--matches", "30")
    assert (players["ann"]["matches"], players["ann"]["forfeits"], players["bob"]["retired"]) == (50, 0, True)
    assert run_tournament(extend="season", replace={"bob": "random"}, debug=True)["bob@1"].retired
    assert main(["verify", "season"]) == 0


@needs_sandbox
def test_an_isolated_season_keeps_its_secret_and_stays_isolated(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write_bot("ann/bot.py", f"import os; assert not os.path.exists({str(tmp_path)!r})")
    flags = "--workers", "1", "--json"
    assert main(["tournament", "ann/", "greedy", "--isolate", "--matches", "2", "--out", "season", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["seed"] is None
    shutil.rmtree("ann")
    assert main(["tournament", "--extend", "season", "--matches", "4", *flags]) == 0
    assert [(each["matches"], each["forfeits"]) for each in json.loads(capsys.readouterr().out)["players"]] == [
        (4, 0)
    ] * 2
    assert main(["verify", "season"]) == 0
