"""Cameras and stream URLs, and names for them that give no password away."""

import re

SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https")
_ADDRESS = re.compile(r"camera:|[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_VALUE = re.compile(r"[?&;/](?P<key>[^/?&;=]*)=(?P<value>[^&]*)|[?#](?P<bare>[^=&]+)(?=&|$)")
_HARMLESS = re.compile(r"(action|camera|channel|subtype|stream|profile|resolution|fps)=\w{1,12}", re.IGNORECASE)


def is_address(typed: str) -> bool:
    return bool(_ADDRESS.match(typed))


def problem_of(address: str) -> str | None:
    if address.lower().startswith("camera:"):
        return None if re.fullmatch(r"camera:[0-9]{1,2}", address.lower()) else "name a camera by number, as camera:0."
    if address.partition(":")[0].lower() not in SCHEMES:
        return f"such a URL cannot be read. Name a file, or a URL that starts with one of: {', '.join(SCHEMES)}."
    return None


def public_name(address: str) -> str:
    """The address without its user and password, and with `***` for each parameter's value that may be a secret."""
    scheme, separator, rest = address.partition("://")
    # People paste passwords unescaped, so one may hold any of "/?#@". When in doubt, hide too much.
    before_host = rest[: rest.rfind("@") + 1]
    start = len(before_host) if ":" in before_host or "/" not in before_host else rest.partition("/")[0].rfind("@") + 1
    shown, position = "", start
    for found in _VALUE.finditer(rest):
        first, last = found.span("bare" if found["bare"] else "value")
        if last > position and not _HARMLESS.fullmatch(found[0][1:]):
            shown, position = f"{shown}{rest[position:first]}***", last
    return f"{scheme}{separator}{shown}{rest[position:]}"
