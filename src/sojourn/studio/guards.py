"""Keeps other users of this computer, and other pages in the browser, away from the studio."""

from __future__ import annotations

import secrets

from flask import Flask, Response, abort, request

LOOPBACK = "127.0.0.1"

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str) -> None:
    """Refuses any request that is not from the studio's own page.

    The token is the first part of every path. A cookie would also be sent to every other port of
    this host.
    """

    @app.before_request
    def admit() -> None:
        port = request.environ["SERVER_PORT"]
        host = request.headers.get("Host")
        if host not in (f"{LOOPBACK}:{port}", f"localhost:{port}"):
            abort(403, "The studio answers only at the address that it printed.")
        origin = request.headers.get("Origin")
        only_reads = origin is None and request.method in ("GET", "HEAD")
        if origin != f"http://{host}" and not only_reads:
            abort(403, "The studio answers only its own page.")
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(
                403,
                "Open the whole address that `sojourn studio` printed. It is new at each start.",
            )

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response
