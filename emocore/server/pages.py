"""The routes that browsers open: the upload page, the live view and the description of the API."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from emocore.report.page import VIEWER, render, report_page
from emocore.server.choices import LiveChoices

_ASSETS = Path(__file__).with_name("assets")
routes = APIRouter(include_in_schema=False)


@routes.get("/")
def upload(request: Request) -> HTMLResponse:
    # The page fills in this report itself, so that it can be saved when the server has gone.
    return _page(request, "upload", "How do these people appear?", empty_report=report_page(None, "Report"))


@routes.get("/live")
def live(request: Request) -> HTMLResponse:
    return _page(request, "live", "Live view", look=request.app.state.variants.look)


@routes.get("/docs")
def docs(request: Request) -> HTMLResponse:
    return HTMLResponse(render(_ASSETS / "docs.html", [], title="REST API", **_described(request)))


def _page(request: Request, name: str, title: str, **data: Any) -> HTMLResponse:
    facts, scripts = _facts(request), [*VIEWER, _ASSETS / "served.js", _ASSETS / f"{name}.js"]
    return HTMLResponse(render(_ASSETS / f"{name}.html", scripts, facts | data, title=title, **_described(request)))


def _facts(request: Request) -> dict[str, Any]:
    state = request.app.state
    return {"modalities": state.variants.modalities, "has_token": state.has_token, "upload_mb": state.limits.upload_mb}


def _described(request: Request) -> dict[str, Any]:
    return _facts(request) | {
        "api": request.app.openapi(),
        "address": str(request.base_url),
        "limits": request.app.state.limits,
        "live_choices": LiveChoices.model_fields,
    }
