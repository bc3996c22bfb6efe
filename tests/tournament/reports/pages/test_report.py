import html
import re
from xml.etree import ElementTree

import pytest

from koikoi import InputError
from koikoi.tournament.reports.pages import charts
from koikoi.tournament.reports.pages.report import write_report
from koikoi.tournament.reports.standings import Standings
from koikoi.tournament.store import STORE_FILE, Store
from tests.tournament.reports.pages.examples import COMMAND, RUNS


def words(path):
    """The text of a report, without its tags."""
    body = re.search(r'<main id="report">.*?</main>', path.read_text(encoding="utf-8"), re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_it_states_the_run_and_its_results(report):
    path, standings = report("pair")
    loser, text = standings["random"], words(path)
    for fact in ("Rules classic", "Seed 7", "Elo 0 is greedy", COMMAND, f"{loser.wins}–{loser.draws}–{loser.losses}"):
        assert fact in text
    assert f"random −{-loser.elo:.0f} −{-loser.elo_low:.0f} to −{-loser.elo_high:.0f}" in text
    assert "Unfinished" not in text


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("empty", "No match has been played yet"),
        ("unfinished", "Unfinished: 58 matches to play with koikoi resume RUN"),
        ("unfinished", "not rated"),
        ("unfinished", "do not yet tell who leads"),
        ("duel", "greedy is stronger than random"),
        ("twins", "cannot be told apart"),
        ("twins", "they are level to within"),
        ("capped", "has not decided whether a is not weaker than b by 50 Elo or more"),
        ("capped", "at its cap of 40 matches"),
        ("capped", "raise the cap: koikoi duel --extend RUN --matches 160"),
        ("killed", "Played 40 matches of tuning Players"),
        ("withdrawn", "14 matches: crash Its process died"),
        ("forfeited", "2 matches: crashed"),
        ("hostile", "2 matches: <img src=x onerror=alert(1)> & \\x1b[31m"),
    ],
)
def test_it_says_what_is_special_about_a_run(report, name, phrase):
    assert phrase in words(report(name)[0])


def test_a_withdrawn_bot_has_one_story(report):
    path, standings = report("withdrawn")
    text, (pairing,) = words(path), standings.pairings
    assert "steady is the only player left" in text
    assert "told apart" not in text
    assert set(re.findall(r"(\d+) forfeits", text)) == {"14"}
    assert re.findall(r"−(\d+) to (\S+)", text) == [(f"{-pairing.elo_low:.0f}", f"−{-pairing.elo_high:.0f}")]


@pytest.mark.parametrize("name", RUNS)
def test_no_figure_is_undefined_and_no_link_dangles(report, name):
    path, _ = report(name)
    page = path.read_text(encoding="utf-8")
    assert not re.search(r"\b(nan|inf|None)\b", words(path))
    assert page.replace("\n", "").isprintable()
    for match in re.findall(r'href="#(match-\d+)"', page):
        assert f'"{match}": "' in page


def test_forty_players_make_a_small_file(report):
    assert report("crowd")[0].stat().st_size < 1_000_000


def test_the_same_store_gives_the_same_bytes_and_another_anchor_does_not(report, tmp_path):
    path, _ = report("pair")
    with Store.open(path.parent) as store:
        write_report(store, tmp_path / "again.html")
        write_report(store, tmp_path / "anchored.html", Standings(store, anchor="random=1000"))
    assert (tmp_path / "again.html").read_bytes() == path.read_bytes()
    assert "Elo 1000 is random" in words(tmp_path / "anchored.html")


def test_a_page_never_replaces_the_store(report):
    folder = report("pair")[0].parent
    with Store.open(folder) as store, pytest.raises(InputError, match="never overwritten"):
        write_report(store, folder / STORE_FILE)
    assert Standings.load(folder).matches == 100


def test_the_ranking_plot_puts_estimates_on_its_axis(report):
    players = report("pair")[1].players
    svg = ElementTree.fromstring(charts.ranking_chart(players))
    labels = svg.findall(".//g[@class='x-axis']//text")
    ticks = {int(label.text.replace("−", "-")): float(label.get("x")) for label in labels}
    scale = (ticks[0] - ticks[min(ticks)]) / -min(ticks)
    drawn = [(float(dot.get("cx")) - ticks[0]) / scale for dot in svg.iter("circle")]
    assert drawn == pytest.approx([player.elo for player in players], abs=2)


def test_the_bars_of_a_lead_plot_share_out_wins_and_losses(report):
    standings = report("pair")[1]
    (chart,) = charts.lead_charts(["random"], standings.meetings.values())
    svg = ElementTree.fromstring(chart.svg)
    won, drawn, lost = (
        sum(float(bar.get("height")) for bar in svg.findall(f".//rect[@class='{kind}']"))
        for kind in ("won", "drawn", "lost")
    )
    assert won / (won + drawn + lost) == pytest.approx(standings["random"].wins / 100, abs=0.005)
    assert chart.mean == pytest.approx(standings.pairing("random", "greedy").mean_lead)


def test_lead_plots_share_their_axis(report):
    plots = charts.lead_charts(["a", "b"], report("unfinished")[1].meetings.values())
    first, second = (ElementTree.fromstring(each.svg).findall(".//g[@class='x-axis']//text") for each in plots)
    assert [label.attrib for label in first] == [label.attrib for label in second]
