"""A server in this process, and a modality that needs no model and can be held at a frame."""

import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import uvicorn

from emocore.hooks import Announcement
from emocore.labels import EMOTIONS
from emocore.plugin import Evidence, Measure, Modality
from emocore.server.app import configured, create_app
from emocore.server.gate import Limits

_HAPPY = np.where(np.equal(EMOTIONS, "happy"), 0.94, 0.01)


class Glow(Modality):
    """Everyone is happy, and as bright as their picture."""

    labels = EMOTIONS
    measures = (Measure("light", "The picture's mean.", range=(0, 255), smoothed=False),)
    _held_index = None
    is_holding, _is_free = threading.Event(), threading.Event()

    @classmethod
    def hold_at(cls, index):
        cls._held_index, cls.is_holding, cls._is_free = index, threading.Event(), threading.Event()

    @classmethod
    def release(cls):
        cls._held_index = None
        cls._is_free.set()

    def predict(self, batch):
        if any(frame.index == self._held_index for frame in batch.frames):
            self.is_holding.set()
            self._is_free.wait(120)
        return [Evidence(_HAPPY, values={"light": row.frame.image.mean()}) for row in batch.rows]


PLUGINS = [Announcement("glow", "modality", f"{__name__}:Glow", 1)]


@contextmanager
def serving(pipeline, token=None, **limits):
    """`cut()` drops every connection, as a network can."""
    running = uvicorn.Server(configured(create_app(pipeline, Limits(**limits), token), log_config=None))

    def cut():
        for connection in list(running.server_state.connections):
            connection.loop.call_soon_threadsafe(connection.transport.abort)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        port = listener.getsockname()[1]
        try:
            yield SimpleNamespace(port=port, url=f"http://127.0.0.1:{port}", cut=cut)
        finally:
            running.should_exit = True
            thread.join()
