"""The manual's programs and commands work, with fewer matches. They are what a release promises to keep working."""

import doctest
import io
import os
import re
import shlex
import shutil
import sys
from contextlib import chdir
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest

import koikoi
from koikoi.cli import _RUNS, expand_wildcards, main
from koikoi.tournament.config.options import RunOptions, TuneOptions
from tests.conftest import ROOT
from tests.manual import blocks_of

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|console|python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These take minutes, wait for a browser, or need a cluster or a program of the reader's. Only their flags are tested.
ONLY_PARSED = re.compile(r"koikoi (bench|train)|--web|--scheduler|--resume|weights=|bot\.js|other-env")
NEEDS = {"pyspiel": "pyspiel", "sb3_contrib": "sb3_contrib", "import torch": "torch"}
PROGRAMS = {"cmd:node": "node", "--isolate": "bwrap", "season": "bwrap"}
STORED_MATCHES = 200


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    """The bots and runs that the pages take for granted."""
    with chdir(folder := tmp_path_factory.mktemp("reader")):
        shutil.copytree(ROOT / "examples", "examples")
        for path in ("bots/mine.py", "bots/new.py", "entries/ann/bot.py", "entries/bob/bot.py", "late/dan/bot.py"):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(blocks_of("bots.md", "python")[0], encoding="utf-8")
        Path("resubmitted/ann").mkdir(parents=True)
        shutil.copy("examples/ten_lines.py", "resubmitted/ann/bot.py")
        Path("grabber.py").write_text(blocks_of("../README.md", "python")[0], encoding="utf-8")
        quick = {"seed": 1, "debug": True}
        koikoi.run_tournament(
            ["bots/mine.py", "greedy", "random"], matches=STORED_MATCHES, out="results/first", **quick
        )
        koikoi.run_tournament(
            ["champion=champion:sims=10", "greedy", "random"], matches=4, out="results/my-run", **quick
        )
        koikoi.run_tournament(["greedy", "random"], matches=20, out="RUN", **quick)
        koikoi.run_duel("a=greedy", "b=greedy", matches=2, out="DUEL", **quick)
        Path("human-matches").mkdir()
        for path in ("matches.jsonl", "human-matches/1.jsonl"):
            koikoi.export("results/my-run", path, format="jsonl")
    return folder


@pytest.fixture
def reader(readers_folder, tmp_path, monkeypatch):
    def with_fewer_matches(options):
        matches = 24 if isinstance(options, TuneOptions) else 2
        if getattr(options, "extend", None):
            matches = options.matches and min(options.matches, STORED_MATCHES)
        check(options)
        object.__setattr__(options, "matches", matches)

    check = RunOptions.__post_init__
    monkeypatch.setattr(RunOptions, "__post_init__", with_fewer_matches)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    monkeypatch.chdir(shutil.copytree(readers_folder, tmp_path / "reader"))


def run_command(line):
    words = expand_wildcards(shlex.split(line.partition(" > ")[0], comments=True)[1:])
    lacks_a_program = any(sign in line and not shutil.which(program) for sign, program in PROGRAMS.items())
    if ONLY_PARSED.search(line) or (lacks_a_program and not os.environ.get("CI")):
        module = import_module(f"koikoi.cli.{'runs' if words[0] in _RUNS else words[0]}")
        with mock.patch.object(module, "run", return_value=0):
            return main(words)
    if words[0] == "new":  # the rest of the page goes on with the bot that it shows
        return main([*words[:1], *(word.replace("bots/", "fresh/") for word in words[1:])])
    if words[0] == "tournament" and "--out" in words:
        shutil.rmtree(words[words.index("--out") + 1], ignore_errors=True)
    return main([*words, "--sims", "20"] if words[0] == "analyze" else words)


@pytest.mark.usefixtures("reader")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_a_page_can_be_followed_from_top_to_bottom(page, capsys):
    names = {"koikoi": koikoi}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if any(sign in code and not find_spec(module) for sign, module in NEEDS.items()):
            continue
        if language == "python":
            exec(code, names)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(code, names, page.name, page.name, 0)
            assert doctest.DocTestRunner().run(session, clear_globs=False).failed == 0
            names = session.globs
        elif language == "console":
            for line, output in re.findall(r"^\$ (koikoi .*)\n((?:[^$].*\n|\n)*)", code, re.MULTILINE):
                capsys.readouterr()
                assert run_command(line) == 0, line
                assert output in ("", capsys.readouterr().out)
        else:
            for line in re.findall(r"^koikoi .*", code.replace("\\\n", " "), re.MULTILINE):
                assert run_command(line) == 0, line
    for test in [value for name, value in names.items() if name.startswith("test_")]:
        test()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_link_leads_somewhere_and_every_page_is_listed():
    pages = [*PAGES, *ROOT.glob("results/*.md")]
    for page in pages:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            if anchor and linked.suffix == ".md":
                assert anchor in anchors_of(linked), f"{page.name} links to {target}#{anchor}"
    assert all(f"docs/{page.name}" in PAGES[0].read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
