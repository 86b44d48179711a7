"""The routes, and the server that listens for them."""

import logging
import re
import signal
import socket
import sys
from collections.abc import AsyncIterator
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import anyio
import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Form, Query, Request, UploadFile
from fastapi.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from emocore.core.catalog import DISTRIBUTION
from emocore.errors import EmocoreError, UsageError
from emocore.pipeline.pipeline import Pipeline
from emocore.report.page import VIEWER, render
from emocore.report.view import View
from emocore.results.record import Failure, Result
from emocore.server.gate import Gate, Limits, is_loopback
from emocore.server.job import Job, Variants

_ASSETS = Path(__file__).with_name("assets")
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
    422: {"description": "The file is missing, or a parameter is wrong or unknown; see `detail`."},
    503: {"description": "The queue is full. Try again after `Retry-After` seconds."},
}
routes = APIRouter()

logger = logging.getLogger(__name__)
_SHUTDOWN_S = 2


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    modalities: str | None = Field(default=None, description="Some of the served modalities, joined by commas.")
    fps: float | None = Field(default=None, gt=0, description="Analyse at most this many frames a second.")
    pictures: bool = Field(default=False, description="Add visual evidence to each person. It is slow.")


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
        exception_handlers={EmocoreError: _explain_error},
    )
    app.state.variants, app.state.limits, app.state.has_token = Variants(pipeline), limits, bool(token)
    app.state.turns = anyio.CapacityLimiter(limits.workers)
    app.include_router(routes)
    app.add_middleware(Gate, limits=limits, token=token)
    return app


async def _started(
    request: Request,
    upload: Annotated[Upload, Form(media_type="multipart/form-data")],
    choices: Annotated[Choices, Query()],
) -> AsyncIterator[Job]:
    state = request.app.state
    state.limits.check_size(upload.file.size)
    pipeline = await anyio.to_thread.run_sync(state.variants.get, choices.modalities, choices.fps, choices.pictures)
    job = Job(pipeline, upload.file.filename or "upload", state.turns, round(state.limits.megapixels * 1e6))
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


@routes.post("/view", include_in_schema=False)
async def view(job: Annotated[Job, Depends(_started)]) -> Response:
    return StreamingResponse(job.lines(View(job.measures)), media_type=_JSON_LINES)


@routes.get("/", include_in_schema=False)
def page(request: Request) -> HTMLResponse:
    state = request.app.state
    facts = {"modalities": state.variants.modalities, "has_token": state.has_token, "upload_mb": state.limits.upload_mb}
    scripts = [*VIEWER, _ASSETS / "upload.js"]
    return HTMLResponse(render(_ASSETS / "upload.html", scripts, facts, title="How do these people appear?", **facts))


@routes.get("/docs", include_in_schema=False)
def docs(request: Request) -> HTMLResponse:
    return HTMLResponse(render(_ASSETS / "docs.html", [], title="REST API", api=request.app.openapi()))


async def _explain_error(_: Request, error: EmocoreError) -> Response:
    return JSONResponse({"detail": str(error)}, 422 if isinstance(error, UsageError) else 500)


def serve(settings: dict[str, Any], host: str, port: int, limits: Limits, token: str | None) -> None:
    if not token and not is_loopback(host):
        raise UsageError(f"Other computers could reach '{host}', so it needs a token. Set EMOCORE_TOKEN or --token.")
    if token and not re.fullmatch("[!-~]+", token):
        raise UsageError("A token travels in a header, so it can hold only ASCII letters, digits and punctuation.")
    with _bound(host, port) as listener, Pipeline(progress=True, **settings) as pipeline:
        app = create_app(pipeline.load(), limits, token)
        config = uvicorn.Config(
            app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=_SHUTDOWN_S
        )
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
