"""Who may use the server."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

_PUBLIC = ("/", "/docs", "/openapi.json", "/health")  # they tell nothing of any upload


def is_loopback(host: str) -> bool:
    """By its spelling alone: where a name resolves is for its owner to decide."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_access(path: str, headers: Headers, token: str | None) -> None:
    """With a token, whoever has it. Without one, programs on this computer and the server's own page."""
    if token:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), token.encode())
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
