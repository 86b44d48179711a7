"""One WebSocket's stream of frames: one session, and always the newest frame."""

import io
import math
import time
from dataclasses import dataclass

import anyio
from PIL import Image
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.status import WS_1008_POLICY_VIOLATION, WS_1009_MESSAGE_TOO_BIG
from starlette.websockets import WebSocket, WebSocketDisconnect

from emocore.errors import InputError, PluginError
from emocore.media.photos import check_size
from emocore.pipeline.pipeline import Pipeline
from emocore.results.record import Failure, Record
from emocore.server.gate import Limits

SUBPROTOCOL = "emocore"
_FORMATS = ("JPEG", "PNG", "WEBP")


class _Stamp(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    time_s: float


@dataclass(frozen=True)
class _Arrival:
    index: int
    time_s: float
    content: bytes


class _Breach(Exception):
    """It ends the connection."""

    def __init__(self, detail: str, code: int = WS_1008_POLICY_VIOLATION) -> None:
        self.detail, self.code = detail, code


class Live:
    """Frames are taken in while one is analysed, and each replaces the one that was waiting."""

    def __init__(
        self, socket: WebSocket, pipeline: Pipeline, source: str, limits: Limits, turns: anyio.CapacityLimiter
    ) -> None:
        self._socket, self._source, self._limits, self._turns = socket, source, limits, turns
        self._session = pipeline.session(source)
        self._interval_s = 1 / pipeline.settings.fps if pipeline.settings.fps else 0.0
        self._newest: _Arrival | None = None
        self._arrived = anyio.Event()
        self._idle = anyio.CancelScope()  # its deadline runs only while the client owes a frame

    async def run(self) -> None:
        await self._socket.accept(SUBPROTOCOL if SUBPROTOCOL in self._socket.scope["subprotocols"] else None)
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._answer)
                breach = await self._listen()
                tasks.cancel_scope.cancel()
            if breach:
                await self._socket.send_json({"detail": breach.detail})
                await self._socket.close(breach.code)
        except* WebSocketDisconnect, TimeoutError:
            pass  # the client has left, or has stopped reading

    async def _listen(self) -> _Breach | None:
        """Until the client leaves, or breaks a rule."""
        self._await_client()
        try:
            with self._idle:
                await self._take_frames()
        except _Breach as breach:
            return breach
        return _Breach(f"No frame came for {self._limits.patience_s:g} s.") if self._idle.cancelled_caught else None

    async def _take_frames(self) -> None:
        index, began_s, stamp_s = 0, None, None
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if (content := message.get("bytes")) is None:
                stamp_s = _time_in(message["text"])
                continue
            if len(content) > self._limits.frame_bytes:
                limit = f"{self._limits.frame_bytes / 1e6:g} MB"
                raise _Breach(f"A frame is over the limit of {limit}. Shrink it.", WS_1009_MESSAGE_TOO_BIG)
            now_s = time.monotonic()
            began_s = began_s or now_s
            self._newest = _Arrival(index, round(now_s - began_s, 6) if stamp_s is None else stamp_s, content)
            index, stamp_s, self._idle.deadline = index + 1, None, math.inf
            self._arrived.set()

    async def _answer(self) -> None:
        answered = -1
        while True:
            await self._arrived.wait()
            async with self._turns:  # the frame is taken only now, so that it is the newest after any wait
                arrival, self._newest, self._arrived, began_s = self._newest, None, anyio.Event(), anyio.current_time()
                if arrival is None:
                    continue
                record = await anyio.to_thread.run_sync(self._analyse, arrival, arrival.index - answered - 1)
            answered = arrival.index
            await self._socket.send_text(record.model_dump_json())
            await anyio.sleep_until(began_s + self._interval_s)
            if self._newest is None:
                self._await_client()

    def _await_client(self) -> None:
        self._idle.deadline = anyio.current_time() + self._limits.patience_s

    def _analyse(self, arrival: _Arrival, dropped: int) -> Record:
        try:
            result = self._session.push(self._picture(arrival.content), arrival.time_s)
        except (InputError, PluginError) as error:
            cause = error.cause if isinstance(error, InputError) else error
            return Failure(source=self._source, error=f"{self._source}, frame {arrival.index}: {cause}")
        result.frame, result.dropped = arrival.index, dropped
        return result

    def _picture(self, content: bytes) -> Image.Image:
        try:
            picture = Image.open(io.BytesIO(content), formats=_FORMATS)
        except Image.DecompressionBombError as error:
            raise InputError(self._source, "the picture is too large. Shrink it.") from error
        except (OSError, ValueError) as error:
            raise InputError(self._source, "it is no JPEG, PNG or WebP. Send one picture in each message.") from error
        check_size(self._source, *picture.size, self._limits.most_pixels)
        return picture


def _time_in(text: str) -> float:
    try:
        return _Stamp.model_validate_json(text).time_s
    except ValidationError:
        detail = 'Send a picture as a binary message. A text message can only give its time, as {"time_s": 1.5}.'
        raise _Breach(detail) from None
