"""The web server: the page's files, and one WebSocket for each open page."""

import asyncio
import contextlib
import errno
import ipaddress
import json
import mimetypes
import socket
import sys
import warnings
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose, WebSocketDisconnect

from doublecross.core.errors import InputError
from doublecross.play.computer import Computer
from doublecross.play.lobby import MAX_ROOMS, Lobby
from doublecross.play.results import Results
from doublecross.play.study import study_routes

DEFAULT_PORT = 8765
MAX_PAGES = 3 * MAX_ROOMS
_FILES = 4 * MAX_PAGES  # a page that is loading holds several sockets
_SPARE_FILES = 200
_MAX_FRAME_BYTES = 1 << 16
_MAX_BACKLOG = 1000  # messages that a page has not read, before it is dropped
_TICK_SECONDS = 0.25
_TYPES = {".html": "text/html", ".css": "text/css"} | dict.fromkeys(
    (".js", ".mjs"), "text/javascript"
)
# What the page shares with the exported one, and with the analysis that stands alone.
_SHARED = {
    "web/static": "board.js board.css doublecross.mjs gestures.js shapes.js words.js",
    "envs/render": "graph.js graph.css",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class OwnPagesOnly:
    """Refuses requests from other sites' pages, also from one whose name now points here."""

    def __init__(self, app: ASGIApp, names: Sequence[str]) -> None:
        self.app = app
        self.names = {"localhost", *(name.lower() for name in names)}

    def _allowed(self, headers: Headers) -> bool:
        host = headers.get("host", "").lower()
        origin = headers.get("origin")
        try:
            if (name := urlsplit(f"//{host}").hostname) not in self.names:
                ipaddress.ip_address(name or "")
            return origin is None or urlsplit(origin).netloc.lower() == host
        except ValueError:
            return False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or self._allowed(Headers(scope=scope)):
            await self.app(scope, receive, with_headers)
        elif scope["type"] == "http":
            advice = "Open the game by its address, or start it with --allow-host NAME."
            await PlainTextResponse(advice, 403)(scope, receive, send)
        else:
            await WebSocketClose(1008)(scope, receive, send)


def make_app(lobby: Lobby, names: Sequence[str] = (), pages: int = MAX_PAGES) -> Starlette:
    """Return the browser game as an ASGI application.

    Args:
        lobby: It holds the rooms, and answers the pages' messages.
        names: Host names to answer to, besides localhost and IP addresses.
        pages: The most pages that may be connected at once.
    """

    async def talk(socket: WebSocket) -> None:
        await socket.accept()
        if len(lobby.clients) >= pages:
            await socket.close(1013, f"The server is full: it takes {pages} pages.")
            return
        outbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

        async def deliver() -> None:
            with contextlib.suppress(WebSocketDisconnect, RuntimeError):
                while True:
                    await socket.send_text(json.dumps(await outbox.get()))

        client = lobby.connect(outbox.put_nowait)
        delivery = asyncio.create_task(deliver())
        try:
            while outbox.qsize() < _MAX_BACKLOG:
                message = await socket.receive()
                if message["type"] != "websocket.receive":
                    break
                lobby.receive(client, message.get("text"))
                await asyncio.sleep(0)  # a page that floods must not starve the others
        finally:
            delivery.cancel()
            lobby.disconnect(client)

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async def keep_time() -> None:
            while True:
                await asyncio.sleep(_TICK_SECONDS)
                lobby.tick()

        clock = asyncio.create_task(keep_time())
        yield
        clock.cancel()
        lobby.store.flush()

    # Windows' registry can give these other types, and a browser then refuses the files.
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    # Resolved, because an editable install is made of links, and Starlette follows none.
    here = Path(__file__).resolve().parent
    files = StaticFiles(directory=here / "static", html=True)
    shared = [
        Route(f"/{name}", StaticFiles(directory=here.parent / folder))
        for folder, names_there in _SHARED.items()
        for name in names_there.split()
    ]
    return Starlette(
        routes=[WebSocketRoute("/ws", talk), *study_routes(), *shared, Mount("/", files)],
        middleware=[Middleware(OwnPagesOnly, names)],
        lifespan=lifespan,
    )


def pages_that_fit() -> int:
    """Ask for enough file descriptors. With too few, refusing a page beats stalling them all."""
    if sys.platform == "win32":
        return MAX_PAGES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= _FILES:
        return MAX_PAGES
    allowed = _FILES if hard == resource.RLIM_INFINITY else min(_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    pages = min(MAX_PAGES, max(allowed - _SPARE_FILES, allowed // 2))
    if pages < MAX_PAGES:
        warnings.warn(
            f"The system allows {allowed} open files, which is enough for {pages} pages. "
            f"For all {MAX_PAGES}, raise its hard limit to {_FILES}.",
            stacklevel=2,
        )
    return pages


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(host, 0)
        raise InputError(
            f"Cannot listen: {error.strerror}. Try another --port or --host."
        ) from None


def serve(
    host: str = "127.0.0.1",
    port: int | None = None,
    players: Sequence[str] = (),
    names: Sequence[str] = (),
    results: Path | None = None,
    on_ready: Callable[[str], None] = print,
    networks: Sequence[str] = (),
) -> None:
    """Serve the browser game until interrupted.

    Args:
        host: The address to listen on.
        port: The port to listen on. By default it picks one.
        players: Further players to offer as opponents, such as your runs.
        names: Host names to answer to, besides localhost and IP addresses.
        results: The file of results. Kept games are stored beside it.
        on_ready: Gets the server's address once it listens.
        networks: The names of any custom networks' classes.
    """
    lobby = Lobby(Computer(players, networks), Results(results))
    app = make_app(lobby, [host, *names], pages_that_fit())
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="websockets-sansio",
        ws_max_size=_MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    with contextlib.closing(lobby.computer), _listen(host, port) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        lobby.computer.warm_up()
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        on_ready(f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
