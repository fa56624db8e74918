"""A studio on a free loopback port, serving a folder of its own."""

import http.client
import json
import re
import socket
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from sojourn.studio.server import Studio
from sojourn.studio.workspace import Workspace

# Long enough for several actions to overtake a reply.
SLOW = {"edit": 0.4, "outline": 0.2, "merge": 0.2, "save": 0.4, "preview": 0.2}


class Site:
    """`delay` gives the seconds by which the reply to a route, such as "edit", comes late."""

    def __init__(self, folder):
        self.folder = folder
        self.studio = Studio(Workspace(folder), seed=1)
        self.address = self.studio.address
        self.url = urlsplit(self.address)
        self.origin = f"http://{self.url.netloc}"
        self.delay = lambda route: 0
        self.asked = []
        self.was_stopped = self._is_stopped = False
        self._gates = {}
        app = self.studio.server.app
        self._app, app.wsgi_app = app.wsgi_app, self._reply

    def _reply(self, environ, start_response):
        if self._is_stopped:
            environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            raise ConnectionAbortedError
        route = environ["PATH_INFO"].partition("/api/")[2]
        self.asked.append(route)
        reply = self._app(environ, start_response)
        time.sleep(self.delay(route))
        if gate := self._gates.get(route):
            gate.wait()
        return reply

    @contextmanager
    def holding(self, route):
        """Keeps back the replies to this route until the block ends."""
        self._gates[route] = threading.Event()
        try:
            yield
        finally:
            self._gates.pop(route).set()

    @contextmanager
    def stopped(self):
        """Drops every request until the block ends."""
        self.was_stopped = self._is_stopped = True
        try:
            yield
        finally:
            self._is_stopped = False

    def send(self, method, path, body=None, **headers):
        """The open response. A header that is None is left out."""
        headers = {"Origin": self.origin, "Content-Type": "application/json"} | headers
        connection = http.client.HTTPConnection(self.url.netloc, timeout=60)
        content = None if body is None else json.dumps(body)
        connection.request(
            method,
            path,
            content,
            {name: text for name, text in headers.items() if text is not None},
        )
        return connection.getresponse()

    def post(self, route, **body):
        return self.send("POST", f"{self.url.path}api/{route}", body)

    def ask(self, route, **body):
        """The answer, or for a run all its messages in one."""
        with self.post(route, **body) as response:
            messages = map(json.loads, response.read().splitlines())
            return {key: value for message in messages for key, value in message.items()}


@contextmanager
def serving(folder):
    site = Site(folder)
    thread = threading.Thread(target=site.studio.server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield site
    finally:
        site.studio.server.shutdown()
        site.studio.jobs.close()
        thread.join()


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "models"
    folder.mkdir()
    with serving(folder) as site:
        yield site


@pytest.fixture
def user(tab, site):
    from studio.user import User, expect  # which needs Playwright

    tab.page.goto(site.address)
    expect(tab.page.get_by_text("Build a network of queues")).to_be_visible()
    yield User(tab.page, site)
    expected = r"status of (409|422)" + "|net::ERR_" * site.was_stopped
    assert [error for error in tab.errors if not re.search(expected, error)] == []
    assert all(url.startswith(site.address) for url in tab.network_requests)


@pytest.fixture(params=["prompt", "delayed"])
def slow_user(request, user):
    """Runs a test twice, the second time with a server whose replies come late."""
    if request.param == "delayed":
        user.site.delay = lambda route: SLOW.get(route, 0)
    return user
