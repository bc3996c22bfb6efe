"""The bot's side of the protocol, for a Python strategy: `koikoi serve`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import msgspec
import numpy as np

from koikoi.engine.actions import ACTIONS, ACTIONS_BY_PHASE, Action
from koikoi.engine.core.refereeing import LEGAL_SHIFT, PHASE_SHIFT, SEAT_SHIFT
from koikoi.engine.decisions import Batch, codes_of
from koikoi.engine.errors import IllegalActionError, InputError, quoted
from koikoi.engine.observation import Clock, Observation, decision_at, preload_attributes
from koikoi.engine.round import Round
from koikoi.engine.rules import Rules
from koikoi.engine.text import clipped
from koikoi.strategies.base import HOOKS
from koikoi.strategies.loading.as_refereed import strategy_for_match
from koikoi.strategies.loading.faults import report_of
from koikoi.strategies.loading.loader import LoadedPlayer
from koikoi.strategies.notes import Note, listening
from koikoi.strategies.protocol.client import MAX_LINE_BYTES, PROTOCOL_VERSION
from koikoi.strategies.protocol.messages import FRAME, PACKING, observation_json
from koikoi.strategies.protocol.observation_reader import observation_from

_MAX_TRACEBACK = 5000  # even in JSON's longest escapes, it fits a line
_ROOM_FOR_THE_ACTION = 100


class _Message(msgspec.Struct):
    """Any message. A packed one has a `view` in place of an `observation`."""

    type: str
    seed: int = 0
    entropy: list[str] = []
    rules: dict[str, Any] | None = None
    observation: dict[str, Any] | None = None
    view: bytes = b""
    seat: int = 0
    time_limit: float | None = None
    time_bank: float = 0.0
    random: bytes = b""
    notes: bool = False


_decode = msgspec.json.Decoder(_Message).decode


def _line(answer: dict[str, Any]) -> bytes:
    return json.dumps(answer, default=str).encode() + b"\n"


_ACTION_LINES = {id(action): _line({"action": action}) for action in ACTIONS}  # quicker than writing them


def messages_in(stream: BinaryIO) -> Iterator[bytes]:
    """Its lines and its `FRAME`s."""
    while first := stream.read(1):
        yield first if first == b"\n" else first + (stream.readline() if first[0] else stream.read(FRAME.size - 1))


def answers(player: LoadedPlayer, lines: Iterable[bytes]) -> Iterator[bytes]:
    """A line for each message."""
    server = _Server(player)
    for line in lines:
        if line[:1] == b"\0":
            yield server.answer_frame(line)
        elif line.strip():
            yield _answer_line(server, line)


def _answer_line(server: "_Server", line: bytes) -> bytes:
    try:
        question = server.read(message := _decode(line))
    except (ValueError, LookupError, TypeError, msgspec.MsgspecError) as error:
        raise InputError(f"{quoted(line)} is not a message of the bot protocol ({error!r})") from None
    try:
        return _line((server.answer_with_notes if message.notes else server.answer)(message, question))
    except BaseException as error:
        if not message.view:  # only a referee that packs its messages reads an exception from an answer
            raise
        return _exception_line(error)


def _exception_line(error: BaseException) -> bytes:
    kind, trace = report_of(error)
    return _line({"exception": kind, "traceback": clipped(trace, _MAX_TRACEBACK)})


class _Server:
    def __init__(self, player: LoadedPlayer) -> None:
        self._player, self._rules = player, next(iter(player.supported_rules), Rules())
        self._rules_as_sent: dict[str, Any] | None = None
        self._clock = Clock()
        self._warm_up()
        self._strategy = player.create(np.random.default_rng(0))

    def answer_frame(self, frame: bytes) -> bytes:
        signal, view = FRAME.unpack(frame)
        legal = ACTIONS_BY_PHASE[signal >> PHASE_SHIFT & 7](signal >> LEGAL_SHIFT)
        obs = Observation(view, signal >> SEAT_SHIFT & 1, legal, self._rules, self._clock)
        try:
            return _ACTION_LINES[id(self._act(obs))]
        except BaseException as error:
            return _exception_line(error)

    def read(self, message: _Message) -> Observation | Batch | None:
        if message.rules is not None and message.rules != self._rules_as_sent:
            self._rules, self._rules_as_sent = Rules.from_dict(message.rules), message.rules
        clock = self._clock = Clock(message.time_limit, message.time_bank)
        if message.type == "act" and message.view:
            return decision_at(message.view, self._rules, clock)
        if message.type == "act_many":
            return Batch(message.view, np.frombuffer(message.random).copy(), self._rules, clock)
        if message.type != "act" and message.type not in HOOKS:
            return None
        if message.view:
            return Observation(message.view, message.seat, (), self._rules, clock)
        return observation_from(message.observation or {}, self._rules)

    def answer(self, message: _Message, question: Observation | Batch | None) -> dict[str, Any]:
        if question is None:
            return self._greeting() if message.type == "hello" else {}
        if isinstance(question, Batch):
            return {"actions": codes_of(self._player.act_many(question), len(question)).tolist()}
        if message.type == "act":
            return {"action": self._act(question)}
        if message.type == "start_match":
            entropy = [*map(int, message.entropy)] or [message.seed]
            self._strategy = strategy_for_match(self._player, self._rules, entropy)
        getattr(self._strategy, message.type)(question)
        return {}

    def answer_with_notes(self, message: _Message, question: Observation | Batch | None) -> dict[str, Any]:
        """`answer`, with the first notes: as many as it has room for."""
        notes: list[Note] = []
        with listening(notes.append):
            answer = self.answer(message, question)
        kept = [{"note": text, "values": values} for text, values in notes]
        while len(json.dumps(kept)) > MAX_LINE_BYTES - _ROOM_FOR_THE_ACTION:
            kept[-2:] = [{"note": "(cut: there is no room for more notes)"}]
        return answer | {"notes": kept}

    def _act(self, obs: Observation) -> Action:
        if type(action := self._strategy.act(obs)) is not Action:
            raise IllegalActionError(f"act returned {quoted(action)}, and must return one of obs.legal_actions")
        return action

    def _greeting(self) -> dict[str, Any]:
        return {
            "protocol": PROTOCOL_VERSION,
            "entropy": True,
            "supported_rules": [each.to_dict() for each in self._player.supported_rules],
            "packing": PACKING,
            "hooks": self._player.has_hooks,
            "batched": self._player.is_batched,
        }

    def _warm_up(self) -> None:
        """Compile or load the kernels now, under the start-up limit, and not at the first move."""
        position = Round.from_cards(["1a", "2a"], "3a", rules=self._rules)
        obs = position.observe()
        if self._player.policy(self._rules):
            strategy_for_match(self._player, self._rules, [0, 0, 0]).act(obs)
        _ = Batch.of([obs]).observation
        position.apply(obs.legal_actions[0])
        preload_attributes(observation_from(json.loads(observation_json(position.observe(0))), self._rules))
