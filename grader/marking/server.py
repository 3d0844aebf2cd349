"""Serving the app to this machine only, and only to those who have its address."""

import logging
import secrets
import sys
from collections.abc import Callable
from urllib.parse import urlsplit

import flask
import waitress

from grader.errors import UsageError
from grader.grading.class_results import ClassResults
from grader.grading.soundness import require_graded
from grader.marking.app import create_app
from grader.marking.publishing import Publisher

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # a link in a student's answer must not carry the token away
    "X-Content-Type-Options": "nosniff",
}


def serve(graded: ClassResults, port: int, tell: Callable[[str], None], ready: Callable[[str], None]) -> None:
    """Until Ctrl-C. `ready` is given the address."""
    with graded.current(lambda: tell(f"Waiting for a run that is using {graded.store.out} ...")):
        require_graded(graded)
    # The token is in the path because a cookie would also go to every other server on this machine.
    token, publisher = secrets.token_urlsafe(24), Publisher(graded)
    app = create_app(graded, publisher, f"/{token}")
    app.before_request(lambda: _refusal(token))
    app.after_request(_with_headers)
    try:
        server = waitress.create_server(
            app, host="127.0.0.1", port=port, threads=8, max_request_body_size=1_000_000
        )
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used ({error.strerror}). Pass another --port.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(0.0002)  # a request then takes the processor from the publisher at once
    publisher.start()
    ready(f"http://127.0.0.1:{server.effective_port}/{token}/")
    server.run()
    publisher.finish()


def _refusal(token: str) -> flask.Response | None:
    """Any port may be in the host, since an SSH tunnel can end on another one."""
    request = flask.request
    origin = request.headers.get("Origin")
    if urlsplit(f"//{request.host}").hostname not in ("127.0.0.1", "localhost"):
        reason = "This app answers only at 127.0.0.1 and localhost."
    elif origin != f"http://{request.host}" and (origin or request.method not in ("GET", "HEAD")):
        reason = "This app takes requests only from its own pages."
    elif not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
        reason = "Open the address that `grader mark` printed. It is a new one after each start."
    else:
        return None
    return flask.Response(reason, 403, mimetype="text/plain")


def _with_headers(response: flask.Response) -> flask.Response:
    response.headers.update(_HEADERS)
    return response
