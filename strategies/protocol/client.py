"""Bots in any language: one JSON line out, one JSON line back. Whoever runs one must supply the clock."""

import json
import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from koikoi.engine.actions import Action
from koikoi.engine.errors import IllegalActionError, InputError
from koikoi.engine.observation import Observation, require_legal
from koikoi.strategies.base import Strategy
from koikoi.strategies.notes import notes_wanted
from koikoi.strategies.protocol.json_writer import to_json
from koikoi.strategies.protocol.messages import deck_json, observation_json

PROTOCOL_VERSION = 1
MAX_LINE_BYTES = 65_536

_SEEDS = 2**31  # fits the integers of any language
_SECONDS_TO_EXIT = 0.5
_QUOTED_LENGTH = 80


class ProtocolError(InputError):
    """A command bot exited, or wrote something that is not the answer to its message."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status
        """Its exit status, if it has exited."""


class IllegalAnswerError(ProtocolError, IllegalActionError):
    """A command bot answered with a well-formed action that the position does not allow."""


class Connection:
    """A command bot's process. After any fault it is replaced, so that a stray line is never read as a later move."""

    def __init__(self, command: Sequence[str], directory: Path) -> None:
        self._command = [os.path.expanduser(word) for word in command]
        self._directory = directory
        self._process: subprocess.Popen[bytes] | None = None
        self.greeting: dict[str, Any] = {}
        """The bot's answer to hello."""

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
        reply = self.greeting = self.ask("hello", protocol=to_json(PROTOCOL_VERSION), cards=deck_json())
        if "protocol" not in reply:
            self.fail(f'the bot must answer hello with {{"protocol": {PROTOCOL_VERSION}}}, not {_quote(reply)}')
        if reply["protocol"] != PROTOCOL_VERSION:
            self.fail(f"the bot speaks protocol {_quote(reply['protocol'])}, and this koikoi speaks {PROTOCOL_VERSION}")

    def ask(self, kind: str, **content: str) -> dict[str, Any]:
        """Send a message, whose `content` is JSON already, and return the answer with its keys in lower case."""
        process = self._process
        if not (process and process.stdin and process.stdout):
            raise ProtocolError("the bot's process was stopped after an earlier fault")
        members = "".join([f',"{key}":{value}' for key, value in content.items()])
        # If it has exited, what it wrote first explains more than the broken pipe.
        with suppress(OSError):
            process.stdin.write(f'{{"type":"{kind}"{members}}}\n'.encode())
            process.stdin.flush()
        room, text = MAX_LINE_BYTES, ""
        while not text:
            line = process.stdout.readline(room + 1)
            if not line:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_EXIT)
                self.fail(f"the bot {_fate(process.returncode)} before it answered {kind}", process.returncode)
            if (room := room - len(line)) < 0:
                self.fail(f"the bot's answer to {kind} is longer than {MAX_LINE_BYTES:,} bytes")
            text = line.decode("utf-8-sig", "replace").strip()
        return self._parse(kind, text)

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

    def _parse(self, kind: str, text: str) -> dict[str, Any]:
        try:
            reply = json.loads(text)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            self.fail(
                f"the bot answered {kind} with {_quote(text)}, which is not a JSON object on one line; "
                "other output belongs on standard error"
            )
        return {key.lower(): value for key, value in reply.items()}


class CommandBot(Strategy):
    """One match of a command bot."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._has_started = connection, False
        connection.open()

    def act(self, obs: Observation) -> Action:
        self.start_match(obs)
        reply = self._ask("act", obs)
        try:
            return require_legal(reply.get("action", ""), obs.legal_actions)
        except IllegalActionError as error:
            self._connection.close()
            raise IllegalAnswerError(str(error)) from None
        except InputError:
            example = json.dumps({"action": str(obs.legal_actions[0])})
            self._connection.fail(f"the bot answered act with {_quote(reply)}; expected something like {example}")

    def start_match(self, obs: Observation) -> None:
        if not self._has_started:
            self._has_started = True
            content = {"seed": str(self.rng.integers(_SEEDS)), "rules": to_json(obs.rules.to_dict())}
            if self._connection.greeting.get("entropy") is True:
                entropy = getattr(self.rng.bit_generator.seed_seq, "entropy", content["seed"])
                content["entropy"] = to_json(list(map(str, entropy if isinstance(entropy, list) else [entropy])))
            self._tell("start_match", obs, **content)

    def start_round(self, obs: Observation) -> None:
        self._tell("start_round", obs)

    def end_round(self, obs: Observation) -> None:
        self._tell("end_round", obs)

    def end_match(self, obs: Observation) -> None:
        self._tell("end_match", obs)

    def _ask(self, kind: str, obs: Observation, **content: str) -> dict[str, Any]:
        brief = self._connection.greeting.get("brief") is True
        if not notes_wanted():
            return self._connection.ask(kind, **content, observation=observation_json(obs, brief=brief))
        reply = self._connection.ask(kind, **content, notes="true", observation=observation_json(obs, brief=brief))
        several = reply.get("notes")
        for each in [*(several if isinstance(several, list) else ()), reply]:
            if isinstance(each, dict) and each.keys() & {"note", "values"}:
                self.note(each.get("note", ""), each.get("values"))
        return reply

    def _tell(self, kind: str, obs: Observation, **content: str) -> None:
        reply = self._ask(kind, obs, **content)
        if reply.get("action") is not None:
            self._connection.fail(f"the bot answered {kind} with {_quote(reply)}; each message but act takes {{}}")


def _fate(status: int | None) -> str:
    if status is None:
        return "closed its standard output"
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"


def _quote(value: object) -> str:
    text = repr(value) if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "..."
