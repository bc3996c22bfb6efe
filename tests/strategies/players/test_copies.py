"""A bot plays from its copy, whatever becomes of its own files."""

import dataclasses
import pickle
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from koikoi import InputError, Rules, iter_matches, load_strategy, resume, run_tournament, tune
from koikoi.strategies.loading.copies import bundle, check_version, make_copy, moved_to, unbundle
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.players import files
from koikoi.tournament.running.session import RunSession
from tests.strategies.players.bots import copied, kept, places, spec_of, write, write_bot

SMALL = {"matches": 40, "months": 1, "seed": 1, "workers": 1}
TOP = "import itertools, os\nfrom pathlib import Path\nHERE, MATCH = Path(__file__).parent, itertools.count()"
COMMAND = """
import json, pathlib, sys
HERE, matches = pathlib.Path(__file__).parent, 0
for message in map(json.loads, sys.stdin):
    legal = message.get("observation", {}).get("legal_actions") if message["type"] == "act" else None
    print(json.dumps({"action": legal[%s]} if legal else {"protocol": 1}), flush=True)
"""


def scores(player, out, **options):
    run = run_tournament([player, "greedy"], out=out, **SMALL | options).run
    return [record.score for record in iter_matches(run)]


def write_reader(path, sign):
    """Reads its choice for each match. With the file `armed` in place, another process edits it at the 20th."""
    data, armed = write("bots/w.json", "0").absolute(), Path("armed").absolute()
    members = f"""
        def __init__(self):
            if next(MATCH) == 20 and os.path.exists("{armed}"):
                os.system("echo -1 > {data}")
            self.sign = int({sign}.read_text())
        """
    write_bot(path, TOP, members, "return obs.legal_actions[self.sign]")


@pytest.mark.parametrize(
    ("player", "sign", "debug"),
    [
        ("bots/bot.py", "(HERE / 'w.json')", False),
        ("bots/bot.py", "(HERE / 'w.json')", True),
        ("bots/bot.py", "Path('bots/w.json')", False),
        ("bots.bot:Bot", "(HERE / 'w.json')", False),
        ("bots", "Path('w.json')", False),
    ],
)
def test_an_edit_during_a_run_changes_nothing_and_is_noticed_afterwards(player, sign, debug):
    write_reader("bots/bot.py", sign)
    undisturbed = scores(player, "first")
    write("armed")
    assert scores(player, "second", debug=debug) == undisturbed
    with pytest.raises(InputError, match=r"w\.json was edited"):
        resume("second")
    assert scores(player, "third") != undisturbed


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_an_isolated_bot_plays_from_its_copy_too(monkeypatch):
    write_reader("bots/bot.py", "(HERE / 'w.json')")
    undisturbed, play = scores("bots", "first", isolate=True), RunSession.play
    monkeypatch.setattr(RunSession, "play", lambda *arguments: (write("bots/w.json", "-1"), play(*arguments)))
    assert scores("bots", "second", isolate=True) == undisturbed


@pytest.mark.parametrize("player", ["pack/bot.py", "pack.bot:Bot"])
def test_a_bot_that_this_process_has_loaded_is_still_seen_to_import(monkeypatch, player):
    write_bot("pack/bot.py", "from . import aid"), write("pack/aid.py")
    monkeypatch.syspath_prepend(".")
    __import__("pack.bot"), load_strategy(player)
    scores(f"a={player}", "run", matches=2)
    assert {Path(place).name for place in kept("run/players/a")} == {"bot.py", "aid.py"}


@pytest.mark.parametrize("player", ["bots/bot.py", "bots"])
def test_a_file_that_is_read_by_its_absolute_path_stops_the_run_if_it_changes(player):
    write_reader("bots/bot.py", f"Path('{Path('bots/w.json').absolute()}')")
    undisturbed = scores(player, "first")
    write("armed")
    with pytest.raises(InputError, match=r"w\.json has changed"):
        scores(player, "second")
    with pytest.raises(InputError, match=r"w\.json was edited"):
        resume("second")
    write("bots/w.json", "0"), Path("armed").unlink()
    assert [record.score for record in iter_matches(resume("second", workers=1).run)] == undisturbed


@pytest.mark.parametrize(
    ("late", "file"),
    [
        ("(HERE / 'late.json').read_text()", "late.json"),
        ("with contextlib.suppress(OSError): (HERE / 'late.json').read_text()", "late.json"),
        ("open('bots/late.json').close()", "late.json"),
        ("import late", "late.py"),
        ("with contextlib.suppress(ImportError): import late", "late.py"),
        ("(HERE / 'late.json').exists()", "late.json"),
        ("list(HERE.glob('*.json'))", "late.json"),
    ],
)
def test_a_file_that_is_wanted_only_later_stops_the_run_until_it_is_declared(late, file):
    members = f"""
        def start_match(self, obs):
            if self.rng.bit_generator.seed_seq.entropy[1] == 9:  # the number of the pair
                {late}
        """
    write_bot("bots/bot.py", f"import contextlib\n{TOP}", members), write(f"bots/{file}")
    with pytest.raises(InputError, match=rf"bot wants \S+{file}, .* Declare it in extra_files"):
        scores("bots/bot.py", "first")
    assert not any(record.forfeit for record in iter_matches("first"))
    write_bot("bots/bot.py", f"import contextlib\n{TOP}", f"{members}extra_files = [{file!r}]")
    assert len(scores("bots/bot.py", "second")) == 40


@pytest.mark.parametrize(
    ("test", "further"),
    [
        ("(HERE / 'a.flag').exists()", {"a.flag"}),
        ("any(HERE.glob('*.flag'))", {"a.flag"}),
        ("('a.flag' in os.listdir(HERE))", {"a.flag", "other"}),
        ("(__import__('ctypes').CDLL(None).open(bytes(HERE / 'a.flag'), 0) > 0)", {"a.flag", "other"}),
    ],
)
def test_a_file_that_python_never_opens_is_copied_too(test, further):
    write_bot("bots/bot.py", f"{TOP}\nN = -{test}", act="return obs.legal_actions[N]")
    write("bots/a.flag"), write("bots/other"), write_bot("last/bot.py", act="return obs.legal_actions[-1]")
    assert scores("bots/bot.py", "run", matches=10) == scores("bot=last", "plain", matches=10)
    assert kept("run/players/bot") == {"bot.py", *further}


def test_a_bot_that_draws_its_weights_as_it_loads_lacks_nothing():
    act = "return max(obs.legal_actions, key=lambda action: hash((SALT, str(action))))"
    write_bot("bot.py", "import os\nSALT = os.urandom(8)", act=act), write("other")
    scores("bot.py", "run", matches=2, months=12)
    assert kept("run/players/bot") == {"bot.py"}


@pytest.mark.parametrize("player", ["bots/bot.py", "bots"])
def test_a_log_beside_a_bot_is_kept_and_refuses_nothing(player):
    (
        write_bot("bots/bot.py", TOP, "def start_match(self, obs): open(HERE / 'log', 'a').write('.')"),
        write("bots/log", "x"),
    )
    scores(f"a={player}", "run", matches=2)
    before = Path("run/players/a/log").read_text()
    run_tournament(extend="run", matches=4, workers=1)
    write("bots/log", "as after koikoi check")
    run_tournament(extend="run", matches=6, workers=1)
    assert Path("run/players/a/log").read_text() == f"{before}...."


@pytest.mark.parametrize("debug", [False, True])
def test_a_traceback_leads_to_the_authors_file(debug):
    write_bot("bot.py", "import aid", act="aid.fail()")
    write("aid.py", "import sys\ndef fail(): raise ValueError(repr(sys._getframe().f_code.co_filename).upper())")
    run = run_tournament(["bot.py", "greedy"], out="run", debug=debug, **SMALL | {"matches": 2}).run
    log = (run / "run.log").read_text()
    assert all(f'File "{Path(name).resolve()}"' in log for name in ("bot.py", "aid.py"))
    assert (repr(str(Path("aid.py").resolve())).upper() in log) == debug  # the name that a breakpoint goes by


def test_a_file_that_is_missing_from_the_original_too_costs_a_forfeit():
    write_bot("bot.py", TOP, act="(HERE / 'absent').read_text()")
    run = run_tournament(["bot.py", "greedy"], **SMALL | {"matches": 2}).run
    assert any(record.forfeit for record in iter_matches(run))


def test_a_command_that_falls_back_in_silence_is_given_its_folder():
    write("bots/talker.py", COMMAND % "-(HERE / 'last').exists()")
    player = f"c=cmd:{sys.executable} -S bots/talker.py"
    first = scores(player, "first")
    write("bots/last")
    assert scores(player, "second") != first
    assert (kept("first/players/c"), kept("second/players/c")) == ({"bots/talker.py"}, {"bots/talker.py", "bots/last"})


def test_a_command_that_plays_at_random_is_given_its_helper():
    write("bots/talker.py", COMMAND % "__import__('aid').pick(legal)")
    write("bots/aid.py", "import random\ndef pick(legal): return random.randrange(len(legal))")
    scores(f"c=cmd:{sys.executable} -S bots/talker.py", "run", matches=2)
    assert kept("run/players/c") == {"bots/talker.py", "bots/aid.py"}


def test_a_command_that_needs_a_file_from_elsewhere_is_told_to_declare_it():
    write("bots/talker.py", COMMAND % "int(open('choice').read())"), write("choice", "0")
    with pytest.raises(InputError, match="Declare it in extra_files"):
        scores(f"c=cmd:{sys.executable} -S bots/talker.py", "run")
    assert not Path("run").exists()


def test_a_commands_own_logs_are_no_change_to_it(caplog):
    (
        write("talker.py", f"import sys\nfor name in sys.argv[1:]: open(name, 'a').write('.')\n{COMMAND % 0}"),
        write("old.txt"),
    )
    player = f"c=cmd:{sys.executable} -S talker.py old.txt new.txt"
    scores(player, "run", matches=2)
    assert len(run_tournament([player], extend="run", workers=1).players) == 2
    assert "edited" not in caplog.text


def test_a_tuning_keeps_the_file_of_each_choice():
    members = "def __init__(self, book='a'): self.n = int((HERE / f'{book}.txt').read_text())"
    write_bot("bot.py", TOP, members, "return obs.legal_actions[self.n]")
    write("a.txt", "0"), write("b.txt", "-1"), write("c.txt")
    tune("bot.py", {"book": ["a", "b"]}, out="run", **SMALL)
    assert kept("run/players/tuned") == {"bot.py", "a.txt", "b.txt"}


def test_a_class_from_an_imported_module_goes_on_without_its_files(monkeypatch):
    write_bot(
        "lib/mine.py",
        f"{TOP}\nfrom aid import N\nM = int((HERE / 'm').read_text())",
        act="return obs.legal_actions[N + M]",
    )
    write("lib/aid.py", "N = 1"), write("lib/m", "-2")
    monkeypatch.syspath_prepend("lib")
    bot = __import__("mine").Bot
    whole = scores(bot, "whole")
    scores(bot, "short", matches=2)
    shutil.rmtree("lib")
    run_tournament(extend="short", **SMALL)
    assert [record.score for record in iter_matches("short")] == whole


def test_a_script_keeps_the_neighbours_that_it_has_imported(monkeypatch):
    source = write_bot("script.py", "import koikoi\nfrom aid import N").read_text()
    write("script.py", f"{source}koikoi.run_tournament([Bot, 'greedy'], matches=2, workers=1, out='run')")
    write("aid.py", "N = 1"), write("other.py")
    monkeypatch.syspath_prepend(".")
    runpy.run_path(str(Path("script.py").absolute()), run_name="__main__")
    assert kept("run/players/Bot") == {"script.py", "aid.py"}


def test_the_same_source_beside_another_helper_is_another_version():
    for version in "12":
        write_bot(f"v{version}/bot.py", "import helper"), write(f"v{version}/helper.py", f"N = {version}")
    shutil.copytree("v1", "moved")
    scores("v1/bot.py", "run", matches=2)
    assert len(run_tournament(extend="run", replace={"bot": "moved/bot.py"}, workers=1).players) == 2
    assert len(run_tournament(extend="run", replace={"bot": "v2/bot.py"}, workers=1).players) == 3


def test_a_file_that_a_release_stored_by_way_of_a_parent_folder_is_found_in_the_copy(monkeypatch):
    write("data/w.json"), write_bot("bots/bot.py")
    monkeypatch.chdir("bots")
    stored = (spec := spec_of("bot.py:w=../data/w.json")).to_dict()
    stored["files"][1]["path"] = str(Path.cwd() / "../data/w.json")
    home = Path("copy").absolute()
    assert moved_to(spec.from_dict(stored), home) == moved_to(spec, home)


def test_a_builtins_version_counts():
    check_version(spec_of("greedy"), Rules())
    with pytest.raises(InputError, match="version 0 of the built-in"):
        check_version(dataclasses.replace(spec_of("greedy"), version="0"), Rules())


def test_a_parameter_may_name_a_folder_but_not_the_bots_own():
    for name in ("bots/bot.py", "bots/other.py", "model/a", "model/inner/b", "model/.git/c"):
        write(name)
    assert places("bots/bot.py:m=./model,here=.,own=./bots") == {"bots/bot.py", "model/a", "model/inner/b"}


def test_parameters_that_only_happen_to_name_files():
    for name in ("bots/bot.py", "bold/x", "3", "greedy/x"):
        write(name)
    player = "bots/bot.py:style=bold,other=bots,depth=3"
    assert places(player) == {"bot.py"}
    assert copied(spec_of(player)).parameters == spec_of(player).parameters
    assert places("ismcts:playout=greedy") == set()


def test_a_commands_files():
    write("js/run.sh").chmod(0o755)
    for name in ("js/other.js", "w.bin", "pack/__main__.py"):
        write(name)
    assert places("cmd:js/run.sh --weights=w.bin") == {"js/run.sh", "w.bin"}
    assert places(f"cmd:{sys.executable} -m pack") == {"pack/__main__.py"}


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_too_large_a_player_is_refused(monkeypatch, limit):
    write_bot("ann/bot.py"), write("ann/data")
    monkeypatch.setattr(files, limit, 1)
    with pytest.raises(InputError, match="too large"):
        spec_of("ann")


def test_a_copy_is_of_the_recorded_version_or_fails():
    write_bot("bot.py")
    spec = spec_of("bot.py")
    write("bot.py")
    with pytest.raises(InputError, match="no true copy"):
        make_copy(spec, Path("copy").absolute())


def test_a_bundle_needs_none_of_the_originals():
    members = "def __init__(self, weights: Path): self.weights = weights.read_text()"
    write_bot("bots/mine.py", TOP, members, "return self.weights")
    spec = spec_of(f"bots/mine.py:weights={write('models/w.txt', 'old').absolute()}")
    shipped = pickle.dumps(bundle(spec))
    shutil.rmtree("bots"), shutil.rmtree("models")
    home = unbundle(spec, pickle.loads(shipped), Path("worker").absolute())
    assert load_player(moved_to(spec, home)).create(np.random.default_rng(0)).act(None) == "old"
