import re
import shlex

from koikoi.cli import main
from tests.conftest import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_bot_can_be_entered_as_it_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grabber.py").write_text(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1])
    commands = [shlex.split(line, comments=True) for line in re.findall(r"^koikoi (?!play)(.*)", README, re.MULTILINE)]
    assert [words[0] for words in commands] == ["check", "duel", "tournament", "report", "analyze"]
    shorter = {"check": ["--debug"], "tournament": ["--matches", "20"], "analyze": ["--sims", "50"]}
    for words in commands:
        assert main(words + shorter.get(words[0], [])) == 0
    assert "not stronger" in capsys.readouterr().out


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_link_leads_somewhere_and_every_page_is_listed():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("results/*.md")]
    for page in pages:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            if anchor and linked.suffix == ".md":
                assert anchor in anchors_of(linked), f"{page.name} links to {target}#{anchor}"
    assert all(f"docs/{page.name}" in README for page in ROOT.glob("docs/*.md"))
