"""Whole matches in a browser: `chromium`, or the program that KOIKOI_BROWSER names."""

from functools import cache
from itertools import count

import pytest

from koikoi import Match, Rules, load_strategy
from koikoi.engine.actions import Phase
from koikoi.tournament.store.records import load_match, moves_of
from tests.tournament.reports.pages.conftest import IS_FIREFOX
from tests.tournament.reports.pages.test_browser import READ_TABLE, overflows

PLACES = (".seat-0 .hand", ".seat-1 .hand", ".seat-0 .pile", ".seat-1 .pile", "#field", "#pending")
DEVICES = {
    "desktop": {"viewport": {"width": 900, "height": 600}},
    "phone": {"viewport": {"width": 390, "height": 740}, "has_touch": True, "reduced_motion": "reduce"},
}
# Playwright's own wait looks only twice a second, and a match waits after every move.
SETTLE = """new Promise((resolve, reject) => {
    const game = document.querySelector("#game"), look = () => game.ariaBusy === "false" && resolve();
    new MutationObserver(look).observe(game, { attributes: true });
    setTimeout(reject, 120_000, "the page stays busy");
    look();
})"""
GAME = ["greedy", "--out", "game.jsonl", "--hints", "champion:sims=30"]
ONE_ROUND = [*GAME, "--seed", 1, "--months", 1]


@pytest.fixture(scope="module")
def tab(browser):
    """The page of each device, with its errors and the addresses that it has asked for. Opening one is slow."""

    @cache
    def opened(device):
        page, events = browser.new_page(**DEVICES[device]), []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("request", lambda request: events.append(request.url))
        return page, events

    return opened


@pytest.fixture
def visit(tab):
    """Opens a server's page. The test fails if that throws, or asks for anything from elsewhere."""
    visits = []

    def open_page(served, device="desktop", pace=0):
        page, events = tab(device)
        events.clear()
        visits.append((served.address, events))
        page.goto(served.address)
        page.eval_on_selector("#pace", "(pace, value) => pace.selectedOptions[0].value = value", pace)
        return settled(page)

    yield open_page
    assert not [each for address, events in visits for each in events if not each.startswith((address, "data:"))]


def settled(page):
    page.evaluate(SETTLE)
    return page


def scripted(rules, seed):
    """A match against greedy in which the person calls once, and else makes each kind of choice in turn."""
    match, greedy, stops = Match(rules, seed=seed), load_strategy("greedy"), count()
    while not match.is_over:
        obs = match.observe()
        if obs.seat:
            match.apply(greedy.act(obs))
        elif obs.phase == Phase.STOP_OR_CALL:
            match.apply("stop" if next(stops) else "koikoi")
        else:
            match.apply(greedy.act(obs) if obs.phase == Phase.PLAY else obs.legal_actions[obs.turn // 2 % 2])
    return match


def decisions_in(played):
    position = played.rewound()
    for action in moves_of(played):
        if position.player == 0:
            yield position.observe(), action
        position.apply(action)


def short_match_with_everything(rules):
    """Every phase and every kind of action, after a lucky hand. The seed was picked for its few decisions."""
    match = scripted(rules, seed=840)
    made = {(obs.phase, action.kind) for played in match.rounds for obs, action in decisions_in(played)}
    assert len(made) == 5 + 2 * rules.blind_match
    return match


def assert_shows(page, obs):
    places = obs.hand, obs.opponent_shown, obs.pile, obs.opponent_pile, obs.field, filter(None, [obs.pending])
    assert page.evaluate(READ_TABLE, PLACES) == [sorted(map(str, cards)) for cards in places]
    assert page.locator(".seat-1 .hand .card").count() == obs.opponent_hand_size
    assert not overflows(page)


def by_pointer(page, obs, action):
    if action.card is None:
        page.click(f"#actions [data-key={action.kind[0]}]")
        return
    page.click(card := f"#table [data-card='{action.card}']")
    if action.kind == "play":
        assert page.evaluate(READ_TABLE.replace(" [data-card]", ""), [".target"]) == [
            sorted(map(str, obs.captures(action) & obs.field))
        ]
        page.click(card)


def by_keyboard(page, obs, action):
    if action.card is None:
        page.keyboard.press(action.kind[0])
        return
    place = obs.legal_actions.index(action)
    for key in min(["ArrowRight"] * (place + 1), ["ArrowLeft"] * (len(obs.legal_actions) - place), key=len):
        page.keyboard.press(key)
    page.keyboard.press("Enter")


@pytest.mark.parametrize(
    ("device", "make", "is_blind"),
    [("phone", by_pointer, False), ("desktop", by_keyboard, True)],
    ids=["phone", "keys"],
)
def test_a_whole_match_through_every_phase_and_on_to_its_analysis(serve, visit, tmp_path, device, make, is_blind):
    match = short_match_with_everything(Rules(months=3, blind_match=is_blind))
    (tmp_path / "rules.toml").write_text(f"months = 3\nblind_match = {str(is_blind).lower()}")
    page = visit(serve(*GAME, "--seed", match.seed, "--rules", "rules.toml", "--no-tutor"), device)
    assert "lucky hand" in page.text_content("#prompt")
    for played in match.rounds:
        for obs, action in decisions_in(played):
            assert_shows(settled(page), obs)
            if obs.phase == Phase.STOP_OR_CALL:
                assert page.text_content("#payout li:last-child b") == str(obs.stop_points)
                assert "They" in page.text_content("#stakes")
            make(page, obs, action)
        assert_shows(settled(page), played.observe(0))
        assert [int(page.text_content(f".seat-{seat} .score")) for seat in (0, 1)] == list(played.outcome.score)
        page.keyboard.press("Enter") if make is by_keyboard else page.click("#actions .main")
    page.wait_for_selector("#viewer")
    assert page.locator("#mistakes li").count()
    assert [*map(moves_of, load_match(tmp_path / "game.jsonl").rounds)] == [*map(moves_of, match.rounds)]


def own_moves(folder):
    return [str(each.action) for each in load_match(folder / "game.jsonl").decisions() if each.seat == 0]


def test_the_tutor_the_hint_and_the_takeback(serve, visit, tmp_path):
    page = visit(serve(*ONE_ROUND), "phone")
    stock = page.text_content("#stock")
    for answer in ("Take it back", "Hint"):
        page.dblclick("#table [data-card='7a']")
        assert "Your chance to win falls" in settled(page).text_content(".tutor")
        page.click(f"#actions >> text={answer}")
        assert (settled(page).text_content("#stock"), own_moves(tmp_path)) == (stock, [])
    assert page.locator("#hint li").count() == page.locator(".hand [data-chance]").count() == 8
    assert "Takes the sake cup" in page.text_content("#hint li")
    page.click("text=Options")
    page.uncheck("#tutor")
    settled(page).keyboard.press("Escape")
    page.dblclick("#table [data-card='7a']")
    assert (settled(page).locator(".tutor").count(), own_moves(tmp_path)) == (0, ["play 7a"])


def test_a_double_click_a_second_tab_and_a_reload_play_nothing_twice(serve, visit, tmp_path):
    served = serve(*ONE_ROUND, "--no-tutor")
    first, second = visit(served), visit(served, "phone")
    second.evaluate("document.onvisibilitychange = null")  # so that it stays behind
    first.click("#table [data-card='9b']")
    first.dblclick("#play")
    table = settled(first).evaluate(READ_TABLE, PLACES)
    second.dblclick("#table [data-card='2b']")
    first.reload()
    assert [settled(page).evaluate(READ_TABLE, PLACES) for page in (first, second)] == [table, table]
    assert own_moves(tmp_path) == ["play 9b"]


def test_a_tap_on_one_of_two_matches_plays_and_picks(serve, visit, tmp_path):
    page = visit(serve(*GAME, "--seed", 3, "--no-tutor"), "phone")
    tap = page.click if IS_FIREFOX else page.tap  # only Chromium takes made-up touches
    tap("#table [data-card='3a']")
    assert page.text_content("#prompt") == "The curtain can take the cherry ribbon or a cherry plain."
    tap("#table [data-card='3d']")
    settled(page)
    assert own_moves(tmp_path) == ["play 3a", "pick 3d"]


def test_a_draw_stays_in_view_until_the_pace_or_a_key_moves_on(serve, visit):
    page = visit(serve(*ONE_ROUND, "--no-tutor"), pace=600_000)
    page.dblclick("#table [data-card='9b']")
    page.wait_for_selector("#pending .marked")
    assert "You play the chrysanthemum ribbon and take the sake cup, then draw" in page.text_content("#log")
    assert page.locator("#actions button").count() == 0
    page.keyboard.press("Escape")
    assert settled(page).locator("#actions button").count()


def test_the_yaku_the_rules_and_a_new_match(serve, visit, tmp_path):
    page = visit(serve(*ONE_ROUND), "phone")
    page.click("nav >> text=Yaku")
    row = page.locator("#all-yaku li", has_text="tsukimi-zake")
    assert [card.get_attribute("data-card") for card in row.locator(".card").all()] == ["8a", "9a"]
    assert all(words in row.text_content() for words in ("Moon viewing", "5 points", "you: 2 to go", "they: "))
    page.keyboard.press("Escape")
    page.click("nav >> text=Options")
    for name, value in (("opponent", "random"), ("rules", "nintendo"), ("months", "3")):
        page.select_option(f"[name={name}]", value)
    page.click("#new-match button")
    page.wait_for_selector(".seat-1 .name >> text=random")
    settled(page).click("nav >> text=How to play")
    assert "From 7 points it is doubled" in page.inner_text("#rules")
    assert load_match(next((tmp_path / "results").iterdir())).names == ("human", "random")
    assert load_match(tmp_path / "game.jsonl").names == ("human", "greedy")


def test_a_bot_fails_tries_again_and_thinks_through_a_reload(serve, visit, tmp_path):
    (tmp_path / "bot.py").write_text(
        "import os, time, koikoi\nclass Bot(koikoi.Strategy):\n    def act(self, obs):\n"
        "        assert os.path.exists('mended')\n"
        "        while os.path.exists('slow'): time.sleep(0.05)\n"
        "        return obs.legal_actions[0]\n"
    )
    seed = next(seed for seed in count() if Match(seed=seed).player == 1)
    page = visit(served := serve("<b>bot=bot.py", "--seed", seed, "--no-tutor", "--move-time", 600))
    assert "<b>bot failed with AssertionError" in page.inner_text("#fault")
    assert page.inner_text(".seat-1 .name") == "<b>bot"
    (tmp_path / "mended").touch()
    (tmp_path / "slow").touch()
    page.click("text=Try again")
    page.wait_for_selector("text=is thinking")
    page.reload()
    page.wait_for_selector("text=is thinking")
    page.keyboard.press("o")
    with page.expect_response("**/tutor-on"):
        page.click("#tutor")
    page.keyboard.press("Escape")
    (tmp_path / "slow").unlink()
    page.wait_for_selector(".choice")
    served.process.kill()
    page.click("#actions >> text=Hint")
    assert "The match is saved" in settled(page).inner_text("#fault")
