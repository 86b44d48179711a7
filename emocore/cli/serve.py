"""`emocore serve`."""

from importlib.util import find_spec
from typing import Any

import click

from emocore.cli.settings import pipeline_options, settings_from
from emocore.errors import UsageError


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")
@click.option("--token", envvar="EMOCORE_TOKEN", show_envvar=True, help="What clients must send as a bearer token.")
@click.option(
    "--max-upload", type=click.FloatRange(0, 1e6, min_open=True), default=200, metavar="MB", help="Largest file."
)
@click.option("--workers", type=click.IntRange(1), default=1, help="Requests analysed at the same instant.")
@click.option("--queue", type=click.IntRange(0), default=8, help="Further requests that may wait; the rest get 503.")
@pipeline_options
def serve(host: str, port: int, token: str | None, max_upload: float, workers: int, queue: int, **options: Any) -> None:
    """Serve a REST API, and a page on which to drop a photo or video."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise UsageError('The server is an extra. In a clone of emocore, run: pip install ".[serve]"')
    from emocore.server import listening
    from emocore.server.gate import Limits

    listening.serve(settings_from(options), host, port, Limits(max_upload, workers, queue), token)
