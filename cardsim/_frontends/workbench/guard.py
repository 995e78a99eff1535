"""Keeping everybody out but the person who was given the address."""

import secrets

from flask import Flask, Response, abort, request

_HEADERS = {
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "SAMEORIGIN",
}
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'"


def guard(app: Flask, port: int, secret: str) -> None:
    """Every path must start with the secret. A cookie would be sent to other ports too."""
    hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def admit() -> None:
        host, given = request.headers.get("Host"), request.path.lstrip("/").partition("/")[0]
        is_ours = host in hosts and request.headers.get("Origin") in (None, f"http://{host}")
        if not (is_ours and secrets.compare_digest(given.encode(), secret.encode())):
            abort(403)

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(_HEADERS)
        # A report brings a policy of its own, which allows nothing but its style and script.
        if request.endpoint != "download":
            response.headers["Content-Security-Policy"] = _POLICY
        return response
