"""Bots in any language: one JSON line out, one JSON line back. Whoever runs one must supply the clock."""

import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from koikoi.engine.actions import Action
from koikoi.engine.core.refereeing import LEGAL_SHIFT, PHASE_SHIFT, SEAT_SHIFT
from koikoi.engine.core.state import OVER
from koikoi.engine.decisions import Batch
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.observation import Clock, Observation, decision_at, require_legal
from koikoi.engine.rules import Rules
from koikoi.strategies.base import Strategy
from koikoi.strategies.notes import notes_wanted
from koikoi.strategies.protocol.messages import (
    FRAME,
    PACKING,
    act_line,
    deck,
    members,
    observation_json,
    packed_batch,
    packed_json,
    rules_json,
)

PROTOCOL_VERSION = 1
MAX_LINE_BYTES = 65_536

_SEEDS = 2**31  # fits the integers of any language
_SECONDS_TO_EXIT = 0.5
_QUOTED_LENGTH = 80
_BRACE = ord("{")
_MOST_KNOWN = 256


class ProtocolError(InputError):
    """A command bot exited, or wrote something that is not the answer to its message."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status
        """Its exit status, if it has exited."""


class IllegalAnswerError(ProtocolError, IllegalActionError):
    """A command bot answered with a well-formed action that the position does not allow."""


class ServedError(ProtocolError):
    """A Python bot raised an exception under `koikoi serve`. The message is its traceback."""

    def __init__(self, kind: object, trace: object) -> None:
        super().__init__(str(trace))
        self.kind = kind if isinstance(kind, str) and re.fullmatch(r"\w{1,60}", kind) else "Exception"
        """The name of its class. A stranger chooses it, and a public page shows it."""


class Connection:
    """A command bot's process. After any fault it is replaced, so that a stray line is never read as a later move."""

    def __init__(self, command: Sequence[str], directory: Path) -> None:
        self._command = [os.path.expanduser(word) for word in command]
        self._directory = directory
        self._process: subprocess.Popen[bytes] | None = None
        self.greeting: Mapping[str, Any] = {}
        """The bot's answer to hello."""
        self.is_packed = False
        """Whether it is this release's `koikoi serve`, which takes views as they lie in memory."""
        self.known_answers: list[dict[bytes, int]] = [{} for _ in range(OVER)]
        """By phase: the code of the action in each line that has been read."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self._command, self._directory)

    def open(self) -> None:
        """Start the process and shake hands, unless that is done."""
        if self._process:
            return
        try:
            self._process = self._start()
        except OSError as error:
            raise ProtocolError(
                f"cannot start the bot: {error.strerror}: {error.filename or self._command[0]}"
            ) from None
        reply = self.greeting = self.ask("hello", members(protocol=PROTOCOL_VERSION, cards=deck()))
        self.is_packed = reply.get("packing") == PACKING
        if "protocol" not in reply:
            self.fail(f'the bot must answer hello with {{"protocol": {PROTOCOL_VERSION}}}, not {_quote(reply)}')
        if reply["protocol"] != PROTOCOL_VERSION:
            self.fail(f"the bot speaks protocol {_quote(reply['protocol'])}, and this koikoi speaks {PROTOCOL_VERSION}")

    def ask(self, kind: str, content: bytes) -> Mapping[str, Any]:
        """Send a message with these `members`, and return the answer with its keys in lower case."""
        return self.read(kind, self.exchange(kind, b'{"type":"%b",%b}\n' % (kind.encode(), content)))

    def exchange(self, kind: str, message: bytes) -> bytes:
        """Send a whole message, and return the first line that is not blank."""
        process = self._process
        if not (process and process.stdin and process.stdout):
            raise ProtocolError("the bot's process was stopped after an earlier fault")
        try:
            process.stdin.write(message)
            process.stdin.flush()
        except OSError:
            pass  # if it has exited, what it wrote first explains more than the broken pipe
        room = MAX_LINE_BYTES
        while True:
            if not (line := process.stdout.readline(room + 1)):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_EXIT)
                self.fail(f"the bot {_fate(process.returncode)} before it answered {kind}", process.returncode)
            if (room := room - len(line)) < 0:
                self.fail(f"the bot's answer to {kind} is longer than {MAX_LINE_BYTES:,} bytes")
            if line[0] == _BRACE or _text(line):
                return line

    def read(self, kind: str, line: bytes) -> Mapping[str, Any]:
        """The answer in a line."""
        try:
            reply = _parse(line)
        except (ValueError, RecursionError):
            self.fail(
                f"the bot answered {kind} with {_quote(_text(line))}, which is not a JSON object on one line; "
                "other output belongs on standard error"
            )
        if self.is_packed and "exception" in reply:
            self.close()
            raise ServedError(reply["exception"], reply.get("traceback"))
        return reply

    def fail(self, reason: str, status: int | None = None) -> NoReturn:
        self.close()
        raise ProtocolError(reason, status) from None

    def close(self) -> None:
        """End the bot's input, and kill it if it does not take the hint."""
        process, self._process = self._process, None
        if process is None:
            return
        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                pipe.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_EXIT)
        process.kill()
        process.wait()

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(self._command, cwd=self._directory, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


class CommandBot(Strategy):
    """One match of a command bot."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._has_started = connection, False
        self._clock: Clock | None = None
        connection.open()
        self._is_brief = connection.greeting.get("brief") is True

    def __reduce__(self) -> tuple[Any, ...]:
        """A process cannot be pickled, so the copy starts its own."""
        return CommandBot, (self._connection,), {"rng": self.rng}

    def act(self, obs: Observation) -> Action:
        if not self._has_started:
            self.start_match(obs)
        return self._action_in(self._ask("act", obs), obs)

    def decide(self, signal: int, view: bytes, rules: Rules, clock: Clock) -> int:
        """`act` for a game that waits with this signal, as a code. It does as little in Python as it can."""
        connection = self._connection
        if clock is not self._clock:  # the first decision, or the first since it drew on its time bank
            self._clock = clock
            return self.act(decision_at(view, rules, clock)).code
        if connection.is_packed:
            line = connection.exchange("act", FRAME.pack(signal, view))
        else:
            line = connection.exchange("act", act_line(view, signal >> SEAT_SHIFT & 1, rules, clock, self._is_brief))
        known = connection.known_answers[signal >> PHASE_SHIFT & 7]
        if (code := known.get(line)) is None or not signal >> (LEGAL_SHIFT + code) & 1:
            code = self._action_in(connection.read("act", line), decision_at(view, rules, clock)).code
            if len(known) < _MOST_KNOWN:
                known[line] = code
        return code

    def _action_in(self, reply: Mapping[str, Any], obs: Observation) -> Action:
        try:
            return require_legal(reply.get("action", ""), obs.legal_actions)
        except IllegalActionError as error:
            self._connection.close()
            raise IllegalAnswerError(str(error)) from None
        except InputError:
            example = json.dumps({"action": str(obs.legal_actions[0])})
            self._connection.fail(f"the bot answered act with {_quote(reply)}; expected something like {example}")

    def act_many(self, batch: Batch) -> object:
        """Ask a served `BatchStrategy` for its actions."""
        self._connection.open()
        return self._connection.ask("act_many", packed_batch(batch)).get("actions")

    def start_match(self, obs: Observation) -> None:
        if not self._has_started:
            self._has_started = True
            content: dict[str, object] = {"seed": int(self.rng.integers(_SEEDS))}
            if self._connection.greeting.get("entropy") is True:
                entropy = getattr(self.rng.bit_generator.seed_seq, "entropy", content["seed"])
                content["entropy"] = list(map(str, entropy if isinstance(entropy, list) else [entropy]))
            self._tell("start_match", obs, b"%b,%b," % (members(**content), rules_json(obs.rules)))

    def start_round(self, obs: Observation) -> None:
        self._tell("start_round", obs)

    def end_round(self, obs: Observation) -> None:
        self._tell("end_round", obs)

    def end_match(self, obs: Observation) -> None:
        self._tell("end_match", obs)

    def _ask(self, kind: str, obs: Observation, before: bytes = b"") -> Mapping[str, Any]:
        connection = self._connection
        told = packed_json(obs) if connection.is_packed else b'"observation":' + observation_json(obs, self._is_brief)
        if not notes_wanted():
            return connection.ask(kind, before + told)
        reply = connection.ask(kind, b'"notes":true,' + before + told)
        several = reply.get("notes")
        for each in [*(several if isinstance(several, list) else ()), reply]:
            if isinstance(each, dict) and each.keys() & {"note", "values"}:
                self.note(each.get("note", ""), each.get("values"))
        return reply

    def _tell(self, kind: str, obs: Observation, before: bytes = b"") -> None:
        reply = self._ask(kind, obs, before)
        if reply.get("action") is not None:
            self._connection.fail(f"the bot answered {kind} with {_quote(reply)}; each message but act takes {{}}")


def _parse(line: bytes) -> Mapping[str, Any]:
    if not isinstance(reply := json.loads(_text(line)), dict):
        raise ValueError(line)
    return {key.lower(): value for key, value in reply.items()}


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", "replace").strip()


def _fate(status: int | None) -> str:
    if status is None:
        return "closed its standard output"
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"


def _quote(value: object) -> str:
    text = repr(value) if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "..."
