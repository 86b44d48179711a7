"""What every request passes first: access, the size limit and the queue, all before an upload is stored."""

import base64
import hmac
import ipaddress
import re
from asyncio import CancelledError
from collections.abc import Sequence
from dataclasses import dataclass

import anyio
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_FORM_BYTES = 16_384  # room for the form around the file
_DRAIN_S = 2.0
_SLOWEST_BYTES_PER_S = 16_000  # an upload that is slower falls behind
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}
_MOST_FRAME_MB = 16
_TOKEN_PROTOCOL = "bearer."

_PUBLIC = ("/", "/live", "/docs", "/openapi.json", "/health")  # they tell nothing of any upload


@dataclass(frozen=True)
class Limits:
    upload_mb: float = 200
    workers: int = 1  # requests analysed at the same instant; they take turns batch by batch
    queue: int = 8  # further requests that may be uploading, streaming or awaiting their turn
    patience_s: float = 30  # for a client that has stopped reading, or whose upload has fallen this far behind
    busy_patience_s: float = 5  # for an upload, when another request needs its place
    megapixels: float = 52  # in a picture or frame; a phone's 50 pass

    @property
    def most_pixels(self) -> int:
        return round(self.megapixels * 1e6)

    @property
    def frame_bytes(self) -> int:
        """Of one live frame. Unlike an upload, it is held in memory."""
        return round(min(self.upload_mb, _MOST_FRAME_MB) * 1e6)

    def check_size(self, size: int, allowance: int = 0) -> None:
        if size - allowance > self.upload_mb * 1e6:
            message = f"The upload is over the limit of {self.upload_mb:g} MB. Shrink it, or raise --max-upload."
            raise HTTPException(413, message)


class Gate:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, limits: Limits, token: str | None) -> None:
        self._app, self._limits, self._token = app, limits, token
        self._admitted: set[_Client] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] not in ("http", "websocket"):
            return
        is_socket = scope["type"] == "websocket"
        headers, client = Headers(scope=scope), _Client(receive, send, self._limits, is_uploading=not is_socket)
        try:
            check_access(scope["path"], headers, self._token, scope.get("subprotocols", ()))
            self._limits.check_size(int(headers.get("content-length", 0)), _FORM_BYTES)
            if is_socket or scope["method"] == "POST":
                self._admit(client)
        except HTTPException as refusal:
            if headers.get("expect", "").lower() != "100-continue":
                await client.drain()
            await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(
                scope, receive, client.send
            )
            return
        try:
            await self._app(scope, client.receive, client.send)
        except TimeoutError, CancelledError:
            pass  # the client stopped reading, or the server is stopping; either way the connection is cut
        finally:
            self._admitted.discard(client)

    def _admit(self, client: _Client) -> None:
        if len(self._admitted) >= self._limits.workers + self._limits.queue:
            slowest = max(self._admitted, key=lambda one: one.behind_s)
            if slowest.behind_s <= self._limits.busy_patience_s:
                message = f"The server is busy, and its queue of {self._limits.queue} is full. Try again shortly."
                raise HTTPException(503, message, {"Retry-After": "1"})
            slowest.dismiss()
            self._admitted.remove(slowest)
        self._admitted.add(client)


class _Client:
    """One request's two directions. Neither may stall, since the request holds a place in the queue."""

    def __init__(self, receive: Receive, send: Send, limits: Limits, is_uploading: bool) -> None:
        self._receive, self._send, self._limits = receive, send, limits
        self._received, self._is_uploading = 0, is_uploading
        self._behind_s = 0.0
        self._wait: anyio.CancelScope | None = None  # for the upload's next piece

    @property
    def behind_s(self) -> float:
        """How far an upload that is being waited for lags the slowest rate allowed. Being ahead earns no credit."""
        return self._limits.patience_s - (self._wait.deadline - anyio.current_time()) if self._wait else 0.0

    def dismiss(self) -> None:
        if self._wait:
            self._wait.cancel()

    async def receive(self) -> Message:
        message = await (self._next_in_time() if self._is_uploading else self._next())
        self._received += len(message.get("body", b""))
        try:
            self._limits.check_size(self._received, _FORM_BYTES)
        except HTTPException:
            await self.drain()
            raise
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS)
        with anyio.fail_after(self._limits.patience_s):
            await self._send(message)

    async def drain(self) -> None:
        """Discard the body for a moment: most clients read no answer until they have sent it all."""
        with anyio.move_on_after(_DRAIN_S):
            while self._is_uploading:
                await self._next()

    async def _next_in_time(self) -> Message:
        with anyio.move_on_after(self._limits.patience_s - self._behind_s) as self._wait:
            message = await self._next()
        is_late, behind_s, self._wait = self._wait.cancel_called, self.behind_s, None
        if is_late:
            raise HTTPException(408, "The upload stalled, or was too slow. Send it again.", {"Connection": "close"})
        self._behind_s = max(behind_s - len(message.get("body", b"")) / _SLOWEST_BYTES_PER_S, 0)
        return message

    async def _next(self) -> Message:
        message = await self._receive()
        self._is_uploading = message.get("more_body", False)
        return message


def is_loopback(host: str) -> bool:
    """By its spelling alone: where a name resolves is for its owner to decide."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_access(path: str, headers: Headers, token: str | None, subprotocols: Sequence[str] = ()) -> None:
    """With a token, whoever has it. Without one, programs on this computer and the server's own page."""
    if token:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), token.encode())
        # A browser can set no header on a WebSocket, and a token in the URL would end up in proxies' logs.
        offer = _TOKEN_PROTOCOL.encode() + base64.urlsafe_b64encode(token.encode()).rstrip(b"=")
        matches |= any(hmac.compare_digest(one.encode(), offer) for one in subprotocols)
        if not matches and path not in _PUBLIC:
            message = "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return
    # Any page in the user's browser can send requests to loopback, or point a name of its own at it.
    host = headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
        raise HTTPException(403, "Without a token, this server answers only as localhost. Start it with a token.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(403, "This server does not answer other web pages.")
