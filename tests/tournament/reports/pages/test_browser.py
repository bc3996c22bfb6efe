"""Both pages in a browser: `chromium`, or the program that KOIKOI_BROWSER names.

The `visit` fixture also fails a test on any console message or request.
"""

from dataclasses import replace

import numpy as np
import pytest

from koikoi import Observation, Rules, find_leaks
from koikoi.engine.cards import CARDS
from koikoi.engine.text import printable
from koikoi.tournament.reports.pages.replay import write_replay
from koikoi.tournament.reports.replay.frames import MatchNote, Replay
from koikoi.tournament.store.records import Forfeited, load_match
from tests.tournament.reports.pages.examples import ERROR, RUNS
from tests.tournament.reports.replay.examples import HOSTILE_NAMES, annotated_record, random_record

PLACES = (".seat-0 .hand", ".seat-1 .hand", ".seat-0 .pile", ".seat-1 .pile", "#field", "#pending")
READ_TABLE = """places => places.map(
    place => [...document.querySelectorAll(`${place} [data-card]`)].map(card => card.dataset.card).sort())"""
CROWDED_LABELS = """[...document.querySelectorAll(".x-axis")].flatMap(axis => {
    const labels = [...axis.querySelectorAll("text")], box = n => labels[n].getBoundingClientRect();
    return labels.filter((_, n) => n && box(n).left < box(n - 1).right + 4).map(label => label.textContent);
})"""


@pytest.fixture
def open_replay(visit, tmp_path):
    def opened(record, annotations=(), **options):
        write_replay(record, tmp_path / "replay.html", annotations)
        page = visit(tmp_path / "replay.html", **options)
        page.wait_for_selector("#viewer")
        return page, Replay(record, annotations)

    return opened


def assert_at(page, index):
    """It waits, since the browser may acknowledge a touch before the page has seen it."""
    pytest.importorskip("playwright.sync_api").expect(page.locator("#scrub")).to_have_value(str(index))


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]


def assert_shows(page, frame):
    snapshot = frame.snapshot
    places = (*snapshot.hands, *snapshot.piles, snapshot.field, [snapshot.pending] if snapshot.pending else [])
    assert page.evaluate(READ_TABLE, PLACES) == [sorted(map(str, cards)) for cards in places]
    assert frame.text in page.text_content("#caption")


def swipe(page, start, end):
    touches = page.context.new_cdp_session(page)
    for kind, x in (("touchStart", start), ("touchMove", (start + end) / 2), ("touchMove", end), ("touchEnd", None)):
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 250}] if x else []})


def test_stepping_shows_each_position_of_a_round(open_replay):
    page, replay = open_replay(random_record(months=1), device="still")
    for frame in replay.frames:
        assert_shows(page, frame)
        page.keyboard.press("ArrowRight")
    assert_at(page, len(replay.frames) - 1)
    assert [int(page.text_content(f".seat-{seat} .score")) for seat in (0, 1)] == list(replay.score)
    page.keyboard.press("ArrowLeft")
    assert_at(page, len(replay.frames) - 2)


def test_keys_and_the_score_sheet_jump_between_rounds(open_replay):
    page, replay = open_replay(random_record())
    for key, index in (("ArrowDown", replay.starts[1]), ("End", -1), ("ArrowUp", replay.starts[2]), ("Home", 0)):
        page.keyboard.press(key)
        assert_shows(page, replay.frames[index])
    page.click("#sheet li:nth-child(3) button")
    assert_at(page, replay.starts[2])


@pytest.mark.parametrize("button", ["[data-move=next-round]", "#sheet li:nth-child(2) button"])
def test_space_steps_after_a_click(open_replay, button):
    page, replay = open_replay(random_record())
    page.click(button)
    page.keyboard.press(" ")
    assert_at(page, replay.starts[1] + 1)


def test_a_phone_on_its_side_shows_the_whole_table_beside_the_controls(open_replay):
    page, _ = open_replay(random_record(), device="sideways")
    table, dock = (page.locator(part).bounding_box() for part in ("#table", "#dock"))
    assert table["x"] + table["width"] <= dock["x"] + 1
    assert max(box["y"] + box["height"] for box in (table, dock)) <= page.viewport_size["height"]


def test_a_call_and_its_yaku_are_shown(open_replay):
    page, replay = open_replay(random_record(months=12))
    index, call = next((index, frame) for index, frame in enumerate(replay.frames) if frame.text.startswith("calls"))
    page.fill("#scrub", str(index))
    assert page.is_hidden(f".seat-{call.seat} .calls")
    page.keyboard.press("ArrowRight")
    assert page.is_visible(f".seat-{call.seat} .calls")
    assert next(iter(call.snapshot.yaku[call.seat])) in page.text_content(f".seat-{call.seat} .yaku")


def test_touch_steps_on_a_phone(open_replay):
    page, replay = open_replay(random_record(), device="phone")
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium takes made-up touches")
    page.tap("[data-move=next-round]")
    page.tap("[data-move=forward]")
    assert_at(page, replay.starts[1] + 1)
    for start, end, offset in ((300, 100, 2), (100, 300, 1)):
        swipe(page, start, end)
        assert_at(page, replay.starts[1] + offset)


def test_annotations_show_chances_and_lead_to_mistakes(open_replay):
    page, replay = open_replay(*annotated_record())
    assert page.locator("#mistakes li").count() == 2
    page.click("#mistakes button")
    assert_at(page, replay.starts[2])
    assert page.locator("#chances li").count() == page.locator(".hand [data-chance]").count() == 8
    assert "40.0%" in page.text_content("#chances .made")
    assert "Best: play" in page.text_content("#caption")
    page.keyboard.press("m")
    assert_at(page, replay.starts[1])


def test_a_decisions_position_can_be_copied(open_replay):
    page, _ = open_replay(record := random_record())
    page.evaluate("navigator.clipboard.writeText = text => { window.copied = text }; 0")
    page.click("#position button")
    assert Observation.from_text(page.evaluate("copied")) == record.observation(1, 1)
    assert page.text_content("#position button") == "Copied"


def test_a_decision_without_chances_is_told_from_a_draw(open_replay):
    page, replay = open_replay(*annotated_record())
    for frame in replay.frames[1:6]:
        page.keyboard.press("ArrowRight")
        said = page.get_attribute("#chances ol", "data-empty")
        assert said == ("This decision was not analysed." if frame.event.action else "No decision here.")


def test_notes_stay_text_and_values_stand_beside_the_chances(visit, tmp_path):
    record, annotations = annotated_record()
    action = str(record.observation(1, 1).legal_actions[0])
    note = MatchNote(record.rounds[0].dealer, 1, 1, 0, "\n".join(HOSTILE_NAMES), {action: 0.125, "<i>": 2}, False)
    write_replay(
        record, tmp_path / "notes.html", annotations, [note, note._replace(text="out", values={}, printed=True)]
    )
    page = visit(tmp_path / "notes.html", device="phone")
    assert page.text_content("#notes li div").splitlines() == [*map(printable, HOSTILE_NAMES), "<i>: 2"]
    assert page.text_content("#notes samp") == "out"
    assert page.locator("#chances li", has_text=action).locator("span").last.text_content() == "0.125"
    assert not overflows(page)


def test_a_page_opens_at_the_turn_that_was_asked_for(visit, tmp_path):
    write_replay(random_record(), tmp_path / "turn.html", opening=(2, 3))
    assert (
        visit(tmp_path / "turn.html").wait_for_selector("#where:not(:empty)").text_content() == "Round 2 of 3, turn 3"
    )


def test_a_long_name_does_not_hide_the_better_move(open_replay):
    page, _ = open_replay(*annotated_record(names=("n" * 40, "s" * 40)), device="phone")
    words, loss = (page.locator(f"#mistakes button > {part}").first for part in ("span", "b"))
    assert words.evaluate("span => span.scrollWidth <= span.clientWidth")
    assert loss.evaluate("b => b.getBoundingClientRect().right <= b.parentNode.getBoundingClientRect().right")


def test_every_card_has_a_picture(open_replay):
    page, _ = open_replay(random_record(months=1))
    page.evaluate("document.body.append(document.querySelector('#deck').content.cloneNode(true))")
    widths = page.eval_on_selector_all("body > .card use", "pictures => pictures.map(each => each.getBBox().width)")
    assert len(widths) == len(CARDS)
    assert min(widths) > 30


def test_hostile_names_stay_text_and_the_cards_stay_on_a_phone(open_replay):
    names = HOSTILE_NAMES[1], HOSTILE_NAMES[8]
    page, replay = open_replay(*annotated_record(names=names), device="phone")
    assert (page.text_content(".seat-0 .name"), page.text_content(".seat-1 .name")) == names
    for index in (0, replay.starts[1] - 1, len(replay.frames) - 1):
        page.fill("#scrub", str(index))
        edges = page.eval_on_selector_all(".card", "cards => cards.map(card => card.getBoundingClientRect().right)")
        assert max(edges) <= page.viewport_size["width"]
        assert not overflows(page)


def test_a_match_forfeited_before_the_deal(open_replay):
    page, _ = open_replay(replace(random_record(forfeit=Forfeited(0, ERROR)), rounds=(), points=()))
    page.keyboard.press("ArrowDown")
    assert page.text_content("#caption") == f"north forfeits the match: {printable(ERROR)}."


@pytest.mark.parametrize("name", [name for name in RUNS if name != "killed"])
def test_a_report_names_everyone_and_fits_a_phone(visit, report, name):
    path, standings = report(name)
    page = visit(path, device="phone")
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    shown = page.locator("#ranking tbody .who").all_text_contents()
    assert shown == [printable(player.name) for player in standings.ranked + standings.unranked]
    assert page.locator("#report :is(img, script, bdi b)").count() == 0
    assert not overflows(page)
    assert page.evaluate(CROWDED_LABELS) == []


@pytest.mark.parametrize("name", ["crowd", "lopsided"])
def test_a_phone_shows_how_long_names_end(visit, report, name):
    page = visit(report(name)[0], device="phone")
    shown = page.locator("#head-to-head .heat .who")
    assert len(set(shown.all_text_contents())) == shown.count()
    cut = "name => name.scrollHeight > name.clientHeight + 2 || name.scrollWidth > name.clientWidth + 1"
    assert page.eval_on_selector_all("table .who", f"names => names.filter({cut}).length") == 0


def test_on_a_phone_a_player_unfolds_its_scores_by_name(visit, report):
    page = visit(report("crowd")[0], device="phone")
    assert page.locator("#head-to-head .heat td:visible").count() == 0
    page.locator("#head-to-head .heat summary").nth(3).click()
    cells = page.locator("#head-to-head .heat td:visible")
    assert (
        len(
            set(
                cells.evaluate_all(
                    "all => all.map(each => getComputedStyle(each, '::before').content + each.dataset.against)"
                )
            )
        )
        == 39
    )
    assert page.eval_on_selector("#head-to-head .scroll", "table => table.scrollWidth <= table.clientWidth")


def test_every_place_badge_is_legible(visit, report):
    painted = """badges => badges.map(badge => {
        const pen = document.createElement("canvas").getContext("2d");
        pen.fillStyle = getComputedStyle(badge).backgroundColor;
        pen.fillRect(0, 0, 1, 1);
        return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    })"""
    colours = np.unique(visit(report("crowd")[0]).eval_on_selector_all("#ranking .place", painted), axis=0) / 255
    luminances = ((colours + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    assert len(colours) == 11
    assert min(1.05 / (luminances + 0.05)) >= 4.5  # under white figures


def test_a_long_line_of_house_rules_is_shown_whole(open_replay):
    rules = Rules(koikoi_limit="unlimited", call_multiplier="both", field_multiplier=True, loser_pays=True, oya_ken=6)
    page, _ = open_replay(random_record(rules), device="phone")
    assert page.eval_on_selector("#match-rules", "line => line.scrollWidth <= line.clientWidth")


@pytest.mark.parametrize("name", ["duel", "capped"])
def test_the_gauges_label_stands_over_its_dot(visit, report, name):
    page = visit(report(name)[0], device="phone")
    label, dot = (page.locator(f".gauge {part}").bounding_box() for part in "bi")
    assert label["x"] - 1 <= dot["x"] + dot["width"] / 2 <= label["x"] + label["width"] + 1


def test_a_link_to_a_match_that_the_page_lacks_says_so(visit, report, open_replay):
    for opened in (
        lambda: visit(report("pair")[0], fragment="#match-999"),
        lambda: open_replay(random_record(), fragment="#match-999")[0],
    ):
        assert "koikoi replay RUN --match 999" in opened().wait_for_selector("#absent").text_content()


def test_a_reload_keeps_the_match_and_the_frame(visit, report, open_replay):
    path, standings = report("pair")
    fragment = f"#match-{standings.players[0].worst_loss.match}"
    for opened in (lambda: visit(path, fragment=fragment), lambda: open_replay(random_record())[0]):
        (page := opened()).wait_for_selector("#viewer")
        page.click("[data-move=forward]")
        page.keyboard.press("ArrowRight")
        page.wait_for_url("**/*#match-*/2")  # or the reload may overtake the new address on its way to the browser
        page.reload()
        page.wait_for_selector("#viewer")
        assert_at(page, 2)


def test_a_large_field_folds_most_of_its_lead_charts_away(visit, report):
    page = visit(report("crowd")[0], device="phone")
    assert page.locator("#leads figure:visible").count() == 6
    page.click("#leads summary")
    assert page.locator("#leads figure:visible").count() == 40


def test_a_link_opens_its_match_inside_the_report_and_back_returns(visit, report):
    path, standings = report("pair")
    page, number = visit(path), standings.players[0].worst_loss.match
    page.click("#matches-to-watch tbody a")
    page.wait_for_selector("#viewer")
    assert page.is_hidden("#report")
    page.keyboard.press("End")
    assert_shows(page, Replay(load_match(path.parent, number)).frames[-1])
    page.evaluate("history.back()")
    page.wait_for_selector("#report")
    assert page.is_hidden("#viewer")
    assert 0 <= page.locator("#matches-to-watch tbody a").first.bounding_box()["y"] < page.viewport_size["height"]


def test_an_address_opens_a_forfeit_and_escape_leaves_it(visit, report):
    path, standings = report("hostile")
    page = visit(path, fragment=f"#match-{standings.forfeits[0].match}")
    page.wait_for_selector("#viewer")
    assert "forfeits the match" in page.text_content("#result")
    page.keyboard.press("Escape")
    page.wait_for_selector("#report")
    assert 0 <= page.locator("#matches-to-watch").bounding_box()["y"] < page.viewport_size["height"]


def test_a_leaks_link_opens_its_decision(visit, report, tmp_path):
    leaks = find_leaks(report("pair")[0].parent, "random", matches=2, sims=8, html=tmp_path / "leaks.html")
    page, example = visit(tmp_path / "leaks.html", device="phone"), leaks.leaks[0].examples[0]
    assert not overflows(page)
    page.click(".example a")
    page.wait_for_selector("#viewer")
    assert f"Round {example.decision.round} of 12, turn {example.decision.turn}" in page.text_content("#where")
    assert str(example.decision.action) in page.text_content("#chances .made")
