"""A studio on a free loopback port, serving a folder of its own."""

import http.client
import json
import threading
from urllib.parse import urlsplit

import pytest

from sojourn.studio.server import Studio
from sojourn.studio.workspace import Workspace


class Site:
    def __init__(self, folder):
        self.folder = folder
        self.studio = Studio(Workspace(folder), seed=1)
        self.address = self.studio.address
        self.url = urlsplit(self.address)
        self.origin = f"http://{self.url.netloc}"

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


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "models"
    folder.mkdir()
    site = Site(folder)
    thread = threading.Thread(target=site.studio.server.serve_forever, args=[0.01])
    thread.start()
    yield site
    site.studio.server.shutdown()
    site.studio.jobs.close()
    thread.join()
