import dataclasses
import json
import os
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from koikoi import Cards, IllegalActionError, InputError, Match, Observation, Round, Rules
from koikoi.strategies.loading.loader import load_player
from koikoi.strategies.protocol.client import ProtocolError
from koikoi.strategies.protocol.messages import observation_json
from tests.engine.compare import deal_both, examples, option_mixes, rngs, steps
from tests.strategies.players.bots import opening, spec_of, write

pytestmark = pytest.mark.timeout(60)

SCRIPT = """
import json, os, sys
def say(text): sys.stdout.buffer.write(text.encode() + b"\\n"); sys.stdout.flush()
for line in sys.stdin:
    message = json.loads(line)
    with open("seen.log", "a") as log: print(json.dumps([os.getpid(), message]), file=log)
    if message["type"] == "hello": {hello}
    elif message["type"] == "act": legal = message["observation"]["legal_actions"]; {act}
    else: {other}
"""


@pytest.fixture
def start():
    started = []

    def start(hello="""say('{"protocol": 1}')""", act="say(json.dumps({'action': legal[-1]}))", other="say('{}')"):
        write("my bot.py", SCRIPT.format(hello=hello, act=act, other=other))
        started.append(load_player(spec_of(f"cmd:{shlex.quote(sys.executable)} -S 'my bot.py'")))
        return started[-1]

    yield start
    for loaded in started:
        loaded.close()


def seen():
    return [json.loads(line) for line in Path("seen.log").read_text().splitlines()]


def test_a_brief_observation_lacks_only_progress_and_history(start):
    for brief in (False, True):
        start(hello=f"say(json.dumps(dict(protocol=1, brief={brief})))").create(np.random.default_rng(1)).act(opening())
    full, short = (message["observation"] for _, message in seen() if message["type"] == "act")
    assert full.keys() - short.keys() == {"progress", "opponent_progress", "history"}
    assert short == {key: full[key] for key in short}


def test_one_process_plays_many_matches_and_ends_on_close(start):
    loaded = start()
    for seed in (1, 2, 1):
        bot = loaded.create(np.random.default_rng(seed))
        bot.start_match(opening())
        assert bot.act(opening()) == opening().legal_actions[-1]
        bot.end_match(opening())
    loaded.close()
    pids, messages = zip(*seen(), strict=True)
    assert [message["type"] for message in messages] == ["hello", *["start_match", "act", "end_match"] * 3]
    assert messages[1]["seed"] == messages[7]["seed"] != messages[4]["seed"]
    assert messages[1]["rules"]["months"] == 12
    (pid,) = set(pids)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_answers_as_other_systems_write_them(start):
    loaded = start(act=r"""say('\ufeff\r\n\r\n {"Action": "%s", "note": 1}\r' % legal[0].upper())""")
    assert loaded.create(np.random.default_rng(0)).act(opening()) == opening().legal_actions[0]


@pytest.mark.parametrize(
    ("hello", "message"),
    [
        ("""say('{"protocol": 2}')""", "speaks protocol 2, and this koikoi speaks 1"),
        ("say('{}')", "must answer hello with"),
        ("say('Loading...')", "'Loading...', which is not a JSON object"),
        ("sys.exit(3)", "exited with status 3 before it answered hello"),
    ],
)
def test_a_bad_handshake_is_a_load_error(start, hello, message):
    with pytest.raises(InputError, match=f"cannot load .*{message}"):
        start(hello=hello)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"act": "say('play 1a')"}, "not a JSON object"),
        ({"act": "say('[' * 60000)"}, "not a JSON object"),
        ({"act": "say('{}')"}, "expected something like"),
        ({"act": """say('{"action": "stop"}')"""}, "'stop' is illegal"),
        ({"act": """say('{"action": ["stop"]}')"""}, "expected something like"),
        ({"act": """say('{"action": 0}')"""}, 'with {"action": 0}; expected something like {"action": "play'),
        ({"act": """say('{"action": null}')"""}, "expected something like"),
        ({"act": """say('{"action": "8a"}')"""}, "expected something like"),
        ({"act": "say('x' * 10**6)"}, "longer than 65,536 bytes"),
        ({"act": r"say('\n' * 10**6)"}, "longer than 65,536 bytes"),
        ({"act": "os.kill(os.getpid(), 9)"}, "killed by signal 9"),
        ({"other": """say('{"action": "stop"}')"""}, "each message but act"),
    ],
)
def test_after_a_fault_the_next_match_gets_a_new_process(start, fault, message):
    loaded = start(**fault)
    with pytest.raises(ProtocolError, match=message) as caught:
        loaded.create(np.random.default_rng(0)).act(opening())
    assert isinstance(caught.value, IllegalActionError) == ("illegal" in message)
    loaded.create(np.random.default_rng(0))
    assert len({pid for pid, message in seen() if message["type"] == "hello"}) == 2


def plainly(value):
    if isinstance(value, Cards):
        return list(value)
    return vars(value) if dataclasses.is_dataclass(value) else str(value)


@examples(15)
@given(option_mixes, rngs)
def test_each_key_holds_the_attribute_of_its_name(options, rng):
    played, model = deal_both(options, rng)
    for _ in steps(played, model, rng):
        obs = played.observe(rng.randrange(2))
        text = observation_json(obs).decode()
        captures = {str(action): obs.captures(action) for action in obs.legal_actions}
        expected = {key: getattr(obs, key) for key in json.loads(text)} | {"captures": captures}
        assert text == json.dumps(expected, default=plainly, separators=(",", ":"))


def test_many_yaku_with_long_names_in_any_script():
    own = {f"{index:02}" + "𠮷" * 38: {"points": 1000, "cards": "1a 1b 2a", "needs": 1} for index in range(16)}
    position = Round.from_cards(
        ["3c", "4c"], "5c", piles=["1a 1b", "2a 2b"], calls=(1, 1), score=(-70, 105), rules=Rules(yaku=own)
    )
    sent = json.loads(observation_json(position.observe()))
    assert (sent["yaku"], sent["opponent_yaku"]) == position.yaku
    assert set(own) == set(sent["yaku"]) <= set(sent["opponent_progress"])
    assert (sent["score"], sent["opponent_score"]) == (-70, 105)


def test_the_whole_observation_is_sent_and_documented():
    match = Match(seed=1, months=1)
    while not match.is_over:
        match.apply(match.legal_actions[0])
    sent = json.loads(observation_json(match.observe(0)))
    assert set(sent) == {name for name in dir(Observation) if not name.startswith("_")} - {
        "rules",
        "draw",
        "to_text",
        "from_text",
        "from_cards",
    }
    assert sent["outcome"]["score"] == list(match.score)
    docs = Path(__file__).parents[3] / "docs"
    for page in ("protocol.md", "bots.md"):
        text = (docs / page).read_text(encoding="utf-8")
        assert [key for key in sent if f"`{key}`" not in text and f"`{key}(" not in text] == []
