"""The studio on a port of the loopback interface."""

from __future__ import annotations

import secrets
import socket

from werkzeug.serving import WSGIRequestHandler, make_server

from sojourn.errors import InputError
from sojourn.studio.app import create_app
from sojourn.studio.guards import LOOPBACK
from sojourn.studio.jobs.routes import asking_tab
from sojourn.studio.jobs.running import LongJobs
from sojourn.studio.workspace import Workspace


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: object) -> None:
        """A log of requests would bury the address, and repeat its token."""


class Studio:
    """A server, and the address at which to open it.

    `model` is the file to open first. `seed` is for models that set none, so that edits can be
    compared fairly.
    """

    def __init__(
        self, workspace: Workspace, model: str | None = None, port: int = 0, seed: int | None = None
    ) -> None:
        token = secrets.token_urlsafe(24)
        self.jobs = LongJobs(asking_tab)  # whose processes end with this one
        seed = secrets.randbelow(10**6) if seed is None else seed
        app = create_app(workspace, token, model, seed, self.jobs)
        try:
            listener = socket.create_server((LOOPBACK, port))
        except OSError:
            raise InputError(
                f"port {port} is taken or not allowed. Leave out --port to get a free one."
            ) from None
        with listener:
            port = listener.getsockname()[1]
            self.server = make_server(
                LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno()
            )
        self.address = f"http://{LOOPBACK}:{port}/{token}/"
