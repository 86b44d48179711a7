"""The routes, and the server that listens for them."""

import logging
import re
import signal
import socket
import sys
from collections.abc import AsyncIterator
from importlib.metadata import version
from typing import Annotated, Any

import anyio
import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Form, Query, Request, UploadFile, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse, Response, StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from emocore.core.catalog import DISTRIBUTION
from emocore.errors import EmocoreError, UsageError
from emocore.pipeline.pipeline import Pipeline
from emocore.results.record import Failure, Result
from emocore.server import pages
from emocore.server.choices import Choices, LiveChoices, chosen, in_words
from emocore.server.gate import Gate, Limits, is_loopback
from emocore.server.job import Job, Variants
from emocore.server.live import Live

_JSON_LINES = "application/x-ndjson"
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {
        "model": Result,
        "description": "A photo's record. For a video, a line of JSON per frame, streamed; if the video breaks midway, "
        "the last line has an `error`.",
        "content": {_JSON_LINES: {"schema": {"$ref": "#/components/schemas/Result"}}},
    },
    400: {"model": Failure, "description": "The file is over the pixel limit, or cannot be analysed; see `error`."},
    401: {"description": "The server has a token, and the request lacks it."},
    403: {"description": "The request came from another web page, or under another host name."},
    408: {"description": "The upload stalled, or was too slow."},
    413: {"description": "The upload is over the size limit."},
    422: {"description": "There is not exactly one file, or a parameter is wrong or unknown; see `detail`."},
    503: {"description": "The queue is full. Try again after `Retry-After` seconds."},
}
routes = APIRouter()

logger = logging.getLogger(__name__)
_SHUTDOWN_S = 2


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a choice sent in the form must not be ignored in silence

    file: UploadFile = Field(description="A photo or a video.")


def create_app(pipeline: Pipeline, limits: Limits | None = None, token: str | None = None) -> FastAPI:
    limits = limits or Limits()
    app = FastAPI(
        title="emocore",
        version=version(DISTRIBUTION),
        summary="Reads the emotion people appear to show in an uploaded photo or video. No upload is kept.",
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        telemetry=_NO_TELEMETRY,
        exception_handlers={EmocoreError: _explain_error, RequestValidationError: _explain_request},
    )
    app.state.variants, app.state.limits, app.state.has_token = Variants(pipeline), limits, bool(token)
    app.state.turns = anyio.CapacityLimiter(limits.workers)
    app.include_router(routes)
    app.include_router(pages.routes)
    app.add_middleware(Gate, limits=limits, token=token)
    return app


async def _started(
    request: Request,
    upload: Annotated[Upload, Form(media_type="multipart/form-data")],
    _: Annotated[Choices, Query()],  # for the description
) -> AsyncIterator[Job]:
    state, choices = request.app.state, chosen(Choices, request.query_params)
    if (files := len((await request.form()).getlist("file"))) > 1:
        raise UsageError(f"The request holds {files} files. Send each in a request of its own.")
    state.limits.check_size(upload.file.size)
    pipeline = await anyio.to_thread.run_sync(state.variants.of, choices)
    job = Job(pipeline, upload.file.filename or "upload", state.turns, state.limits.most_pixels)
    try:
        await job.start(upload.file.file)
        await upload.file.close()
        yield job
    finally:
        await job.close()


@routes.post(
    "/v1/analyse",
    responses=_ANSWERS,
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the description; the gate checks the token
)
async def analyse(job: Annotated[Job, Depends(_started)]) -> Response:
    """Analyse one uploaded photo or video. The records are those of `emocore run`."""
    first = job.first[0]
    if isinstance(first, Result) and first.time_s is not None:
        return StreamingResponse(job.lines(), media_type=_JSON_LINES)
    return Response(first.model_dump_json(), 400 if isinstance(first, Failure) else 200, media_type="application/json")


@routes.get("/v1/modalities")
async def modalities(request: Request) -> list[str]:
    """The modalities that a request may choose from."""
    return request.app.state.variants.modalities


@routes.get("/health")
async def health() -> dict[str, str]:
    """Answers once the models are loaded."""
    return {"status": "ok"}


@routes.websocket("/v1/live")
async def live(socket: WebSocket) -> None:
    state = socket.app.state
    try:
        choices = chosen(LiveChoices, socket.query_params)
        pipeline = await anyio.to_thread.run_sync(state.variants.of, choices)
        stream = Live(socket, pipeline, choices.source, state.limits, state.turns)
    except EmocoreError as error:
        await socket.send_denial_response(await _explain_error(socket, error))
        return
    await stream.run()


@routes.post("/view", include_in_schema=False)
async def view(job: Annotated[Job, Depends(_started)]) -> Response:
    return StreamingResponse(job.lines(with_views=True), media_type=_JSON_LINES)


async def _explain_error(_: HTTPConnection, error: EmocoreError) -> Response:
    return JSONResponse({"detail": str(error)}, 422 if isinstance(error, UsageError) else 500)


async def _explain_request(_: Request, error: RequestValidationError) -> Response:
    return JSONResponse({"detail": in_words(error.errors())}, 422)


def configured(app: FastAPI, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        lifespan="off",
        timeout_graceful_shutdown=_SHUTDOWN_S,
        ws="websockets-sansio",
        ws_max_size=app.state.limits.frame_bytes,
        ws_per_message_deflate=False,  # pictures are compressed already
        **options,
    )


def serve(settings: dict[str, Any], host: str, port: int, limits: Limits, token: str | None) -> None:
    if not token and not is_loopback(host):
        raise UsageError(f"Other computers could reach '{host}', so it needs a token. Set EMOCORE_TOKEN or --token.")
    if token and not re.fullmatch("[!-~]+", token):
        raise UsageError("A token travels in a header, so it can hold only ASCII letters, digits and punctuation.")
    with _bound(host, port) as listener, Pipeline(progress=True, **settings) as pipeline:
        app = create_app(pipeline.load(), limits, token)
        config = configured(app, log_level="warning")
        logger.info(
            "Serving on http://%s:%d (Ctrl+C stops it)", f"[{host}]" if ":" in host else host, listener.getsockname()[1]
        )
        # Uvicorn passes the signal on, and dying of it would leave unfinished uploads on the disk.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        uvicorn.Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
