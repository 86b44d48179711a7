"""A network camera on loopback: pictures as Motion JPEG over HTTP, at a steady rate."""

import io
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice

import numpy as np
from PIL import Image


@contextmanager
def serving(server: ThreadingHTTPServer) -> Iterator[str]:
    """Run a server for a while, and give its URL."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class CameraServer(ThreadingHTTPServer):
    """Hangs up after `per_connection` pictures, and refuses callers after `connections` of them."""

    def __init__(
        self, pictures: Sequence[np.ndarray], rate: float, per_connection: int | None = None, connections: int = 1000
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.jpegs = [_jpeg(picture) for picture in pictures]
        self.rate, self.per_connection, self.connections = rate, per_connection, connections
        self.sent_at: list[float] = []  # `time.monotonic()` of each picture
        self.callers = 0


class _Handler(BaseHTTPRequestHandler):
    server: CameraServer

    def do_GET(self) -> None:
        server = self.server
        server.callers += 1
        if server.callers > server.connections:
            self.send_error(503)
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        began = time.monotonic()
        with suppress(ConnectionError):
            for number, jpeg in enumerate(islice(cycle(server.jpegs), server.per_connection)):
                time.sleep(max(began + number / server.rate - time.monotonic(), 0))
                server.sent_at.append(time.monotonic())
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")

    def log_message(self, *_: object) -> None:
        pass


def _jpeg(picture: np.ndarray) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(picture).save(encoded, "JPEG", quality=90)
    return encoded.getvalue()
