"""`koikoi play --web`: a session behind a secret address on this machine.

Requests are served one at a time, on the main thread, so a session needs no lock.
"""

import asyncio
import json
import logging
import secrets
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress
from http import HTTPStatus
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from koikoi.engine.errors import InputError, check_range, quoted, unknown
from koikoi.engine.match import Match
from koikoi.engine.rules import PRESETS, Rules
from koikoi.interactive.bot import BotError
from koikoi.interactive.page import moment_of, state_json
from koikoi.interactive.saving import parse_opponent
from koikoi.interactive.session import Session
from koikoi.strategies.builtin import BUILTIN_NAMES
from koikoi.tournament.reports.pages.rendering import render_page
from koikoi.tournament.reports.pages.replay import packed
from koikoi.tournament.reports.replay.frames import Replay

_HOST = "127.0.0.1"
_MAX_REQUEST_BYTES, _MOST_BYTES_READ = 4096, 1 << 20  # past the second, the connection is dropped
_PATIENCE = 0.5  # seconds that a request waits for a bot, and so holds up a reload; the page then asks again
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # each page states the rest of its policy
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """Listens from the start, so that a port in use is refused before a match is begun. Port 0 takes any free one."""

    def __init__(self, port: int) -> None:
        try:
            (self._socket,) = bind_sockets(check_range("--port", port, 0, 65535), _HOST)
        except OSError as error:
            raise InputError(
                f"cannot listen on port {port}: {error.strerror}. Name another, or leave out --port"
            ) from None
        port = self._socket.getsockname()[1]
        self.hosts = [f"{name}:{port}".removesuffix(":80") for name in (_HOST, "localhost")]
        self.secret = secrets.token_urlsafe(24)
        self.address = f"http://{self.hosts[0]}/{self.secret}/"
        self._redirect: Path | None = None

    def serve(self, session: Session, notice: Callable[[str], None], *, open_browser: bool) -> None:
        """Until interrupted. Each match is closed when it is left, with a `notice` of how to take it up again."""
        self.session, self.notice = session, notice
        self._opponent, self._rules = session.opponent, session.round.rules
        choices = {"built_ins": BUILTIN_NAMES, "presets": PRESETS}
        self.page = render_page("play.html", opponent=self._opponent.name, rules=str(self._rules), **choices)
        logging.getLogger("tornado.access").disabled = True  # it would print the secret
        try:
            print(self.address, flush=True)
            notice("Open this address in a browser on this machine. Ctrl-C ends the server; every move is saved.")
            if open_browser:
                session.tutor.warm_up()  # here the compiler says why it takes long; the page would seem stuck
                self._open_browser()
            # Not asyncio.run, which would hold Ctrl-C back until a slow bot has moved.
            with closing(asyncio.new_event_loop()) as loop:
                server = HTTPServer(Application([(".*", _Handler, {"server": self})]), max_body_size=_MOST_BYTES_READ)
                loop.call_soon(server.add_socket, self._socket)
                loop.run_forever()
        finally:
            self._leave()

    def close(self) -> None:
        self.remove_redirect()
        self._socket.close()

    def remove_redirect(self) -> None:
        if self._redirect:
            self._redirect.unlink(missing_ok=True)

    def start_match(self, opponent: str, preset: str, months: str) -> None:
        """Among the built-ins and presets. An empty choice stands for the command line's."""
        if opponent not in ("", *BUILTIN_NAMES):
            raise unknown("built-in", opponent, BUILTIN_NAMES)
        if months not in ("", *map(str, range(1, 13))):
            raise InputError(f"months must be from 1 to 12, not {quoted(months)}")
        match = Match(Rules.preset(preset) if preset else self._rules, months=int(months) if months else None)
        session = Session(match, parse_opponent(opponent) if opponent else self._opponent, self.session.settings, None)
        self._leave()
        self.session = session

    def _open_browser(self) -> None:
        """Through a private file that leads to the address, since other users can read a browser's command line.

        It lies in the home folder: a confined browser, such as Ubuntu's, can read no hidden or temporary one.
        """
        with suppress(OSError):  # the address has been printed
            with NamedTemporaryFile("w", prefix="koikoi-play-", suffix=".html", dir=Path.home(), delete=False) as file:
                self._redirect = Path(file.name)
                file.write(f'<!DOCTYPE html><meta http-equiv="refresh" content="0; url={self.address}">')
            # In a thread, since a browser in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=[self._redirect.as_uri()], daemon=True).start()

    def _leave(self) -> None:
        self.session.close()
        self.notice(self.session.farewell())


class _Handler(RequestHandler):
    """A POST's arguments are a form's. Its answer is JSON: the `state`, and an `error` if it was refused."""

    def initialize(self, server: Server) -> None:
        self._server = server

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        headers, hosts = self.request.headers, self._server.hosts
        secret, slash, self._route = self.request.path[1:].partition("/")
        if headers.get("Host") not in hosts or headers.get("Origin") not in (None, *(f"http://{h}" for h in hosts)):
            self._refuse(HTTPStatus.FORBIDDEN, "this server answers only its own page, on this machine")
        elif not (slash and secrets.compare_digest(secret.encode(), self._server.secret.encode())):
            self._refuse(HTTPStatus.FORBIDDEN, "open the whole address that `koikoi play --web` printed last")
        elif len(self.request.body) > _MAX_REQUEST_BYTES:
            self._refuse(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a request may have {_MAX_REQUEST_BYTES:,} bytes at most"
            )

    def get(self) -> None:
        if self._route == "":
            self._server.remove_redirect()
            self.finish(self._server.page)
        elif self._route == "state":
            self._answer()
        elif self._route == "analysis":
            self._show_analysis()
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def post(self) -> None:
        session, argument = self._server.session, self._argument
        requests: dict[str, Callable[[], object]] = {
            "play": lambda: session.play(argument("action")),
            "take-back": session.take_back,
            "hint": session.ask_for_hint,
            "opponent": lambda: session.let_opponent_play(_PATIENCE),
            "next-round": session.next_round,
            "tutor-on": lambda: setattr(session.settings, "tutor", True),
            "tutor-off": lambda: setattr(session.settings, "tutor", False),
            "new-match": lambda: self._server.start_match(argument("opponent"), argument("rules"), argument("months")),
        }
        try:
            if self._route not in requests:
                self.send_error(HTTPStatus.NOT_FOUND)
            elif argument("moment") != moment_of(session):
                self._answer(HTTPStatus.CONFLICT, "the match has moved on since this request was made")
            else:
                requests[self._route]()
                self._answer()
        except BotError as error:
            self._server.notice(str(error))
            more = ". The terminal has the details, which may show its cards" * bool(error.detail)
            self._answer(HTTPStatus.BAD_REQUEST, error.summary + more)
        except InputError as error:
            self._answer(HTTPStatus.BAD_REQUEST, str(error))

    def write_error(self, status_code: int, **_: Any) -> None:
        self._refuse(status_code, HTTPStatus(status_code).phrase)

    def log_exception(self, *exception: Any) -> None:
        if not isinstance(exception[1], HTTPError):
            super().log_exception(*exception)

    def _argument(self, name: str) -> str:
        values = self.request.body_arguments.get(name, [])
        if len(values) != 1:
            raise InputError(f"the request must be a form with one {quoted(name)}")
        return values[0].decode(errors="replace")

    def _show_analysis(self) -> None:
        try:
            replay = Replay(*self._server.session.analysis(), luck=True)
        except InputError:
            self._refuse(HTTPStatus.CONFLICT, "the analysis shows both hands, so it waits until the match is over")
        else:
            self.finish(
                render_page("replay.html", names=replay.names, matches={"match-1": packed(replay)}, has_report=False)
            )

    def _answer(self, status: int = HTTPStatus.OK, error: str | None = None) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "application/json")
        self.finish(json.dumps({"state": state_json(self._server.session), "error": error}, default=str))

    def _refuse(self, status: int, error: str) -> None:
        self.set_status(status)
        self.finish({"error": error})
