"""Opening the port and running the server."""

import logging
import re
import signal
import socket
import sys
from typing import Any

import uvicorn

from emocore.errors import UsageError
from emocore.pipeline.pipeline import Pipeline
from emocore.server.access import is_loopback
from emocore.server.app import create_app
from emocore.server.gate import Limits

logger = logging.getLogger(__name__)
_SHUTDOWN_S = 2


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
