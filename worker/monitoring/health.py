"""`/metrics`, `/healthz` and `/readyz`, served by a thread of their own so that a busy worker still answers."""

import asyncio
import logging
import socket
import threading
import time
from collections.abc import Callable, Iterable
from http import HTTPStatus
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import make_wsgi_app

from ...normalizer.errors import DurulaError
from .metrics import Metrics

log = logging.getLogger(__name__)

_LOOP_STALLED_SECONDS = 60


class Health:
    """A service's signs of life. Times are on the `monotonic` clock."""

    def __init__(self, now: float, why_unready: Callable[[], str | None]) -> None:
        self._loop_ran_at = now
        self.why_unready = why_unready
        self.checks = {"/healthz": self.why_unhealthy, "/readyz": why_unready}

    async def keep_beating(self) -> None:
        while True:
            self._loop_ran_at = time.monotonic()
            await asyncio.sleep(1)

    def why_unhealthy(self) -> str | None:
        return "the event loop has stalled" if time.monotonic() - self._loop_ran_at > _LOOP_STALLED_SECONDS else None

    def answer(self, path: str) -> tuple[HTTPStatus, str]:
        if path not in self.checks:
            return HTTPStatus.NOT_FOUND, "try /metrics, /healthz or /readyz\n"
        problem = self.checks[path]()
        return HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK, f"{problem or 'ok'}\n"


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_args: object) -> None:
        """Probes and scrapes are not news."""


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def __init__(self, host: str, port: int) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)

    def handle_error(self, *_args: object) -> None:
        log.debug("An HTTP client hung up or timed out")


def serve_http(host: str, port: int, health: Health, metrics: Metrics) -> WSGIServer:
    metrics.ready.set_function(lambda: health.why_unready() is None)
    serve_metrics = make_wsgi_app(metrics.registry)

    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path == "/metrics":
            return list(serve_metrics(environ, start_response))
        status, text = health.answer(path)
        start_response(f"{status.value} {status.phrase}", [("Content-Type", "text/plain")])
        return [text.encode()]

    try:
        server = _Server(host, port)
    except (OSError, UnicodeError, TypeError) as error:
        raise DurulaError(
            f"cannot listen on {host}:{port} (DURULA_METRICS_HOST, DURULA_METRICS_PORT): {error}"
        ) from None
    server.set_app(respond)
    threading.Thread(target=server.serve_forever, name="http", daemon=True).start()
    log.info("Serving /metrics, /healthz and /readyz on %s:%d", host, server.server_port)
    return server
