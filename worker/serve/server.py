"""The HTTP server: `/normalize`, its OpenAPI document, and the worker's `/metrics`, `/healthz` and `/readyz`."""

import logging
import time
from collections.abc import Iterator
from http import HTTPStatus

import numpy as np
import orjson
from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from ...normalizer import DurulaError
from ...schemas import Post
from ...schemas.records import result_record
from ..dictionary_reload import DictionaryFile, follow_dictionary
from ..lifetime import Loader, first_of, load_normalizer, log_fatal, run_to_the_end
from ..monitoring.health import Health
from ..monitoring.metrics import Metrics
from ..settings import ServeSettings
from ..stop_signal import StopSignal
from .api import MAX_BODY_BYTES, Refused, openapi_document, read_question
from .batcher import Batcher, Manner

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 7
# A long list is normalized in parts of about this size, and other requests get their turn in between.
_CHARACTERS_AT_ONCE = 10_000
_CODES = ("200", "400", "413", "500")


class Server:
    def __init__(self, settings: ServeSettings, load: Loader) -> None:
        self._settings = settings
        self._metrics = metrics = Metrics()
        self._requests = metrics.counter("durula_requests_total", "Requests to /normalize, by answer.", code=_CODES)
        self._dictionary = DictionaryFile(settings.dictionary) if settings.dictionary else None
        self._batcher = Batcher(settings, load(settings), metrics)
        self._health = Health(time.monotonic(), lambda: None)
        metrics.ready.set(1)

        app = web.Application(client_max_size=MAX_BODY_BYTES)
        app.router.add_post("/normalize", self._normalize)
        app.router.add_get("/openapi.json", self._describe)
        app.router.add_get("/metrics", make_aiohttp_handler(metrics.registry))
        for path in self._health.checks:
            app.router.add_get(path, self._check)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=_DRAIN_SECONDS)

    async def run(self, stop: StopSignal) -> int:
        """Answer until `stop` comes, and then finish the requests that have begun."""
        await self._listen()
        jobs = [stop.wait(), self._health.keep_beating()]
        if self._dictionary:
            jobs.append(follow_dictionary(self._dictionary, self._batcher.normalizer, self._batcher.use, self._metrics))
        try:
            await first_of(*jobs)
        except Exception as error:  # noqa: BLE001 - logged without its message, which may quote a text
            log_fatal(error)
            return 1
        finally:
            await self._runner.cleanup()
        return 0

    async def _listen(self) -> None:
        host, port = self._settings.host, self._settings.port
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host, port).start()
        except (OSError, UnicodeError) as error:
            raise DurulaError(f"cannot listen on {host}:{port} (DURULA_HOST, DURULA_PORT): {error}") from None
        log.info("Serving /normalize, /metrics, /healthz and /readyz on %s:%d", host, self._runner.addresses[0][1])

    async def _normalize(self, request: web.Request) -> web.Response:
        try:
            status, body = HTTPStatus.OK, await self._answer(await _body_of(request))
        except Refused as refusal:
            status, body = refusal.status, orjson.dumps({"error": str(refusal)})
        self._requests.labels(status.value).inc()
        return web.Response(status=status, body=body, content_type="application/json")

    async def _answer(self, body: bytes) -> bytes:
        settings, started = self._settings, time.perf_counter()
        question, posts = read_question(body, settings.max_text_length)
        confidence = settings.min_confidence if question.min_confidence is None else question.min_confidence
        manner = Manner(question.mode, question.case or settings.case, confidence)
        records: list[bytes] = []
        for part in _parts_of(posts):
            try:
                results, normalizer = await self._batcher.normalize([post.text for post in part], manner)
            except Exception:
                log.exception("The normalizer failed on a request")
                raise Refused(HTTPStatus.INTERNAL_SERVER_ERROR, "the normalizer failed on a text") from None
            seconds = time.perf_counter() - started
            self._metrics.processing_latency.observe(np.full(len(part), seconds))
            records += [
                result_record(
                    post,
                    [result],
                    model=normalizer.model_id,
                    dictionary=normalizer.dictionary_id,
                    latency_ms=round(seconds * 1000, 1),
                    offsets=settings.offsets,
                )
                for post, result in zip(part, results, strict=True)
            ]
        return records[0] if question.texts is None else b'{"results":[%b]}' % b",".join(records)

    async def _describe(self, _request: web.Request) -> web.Response:
        return web.json_response(openapi_document())

    async def _check(self, request: web.Request) -> web.Response:
        status, text = self._health.answer(request.path)
        return web.Response(status=status, text=text)


async def _body_of(request: web.Request) -> bytes:
    try:
        if (request.content_length or 0) <= MAX_BODY_BYTES:
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        pass
    raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")


def _parts_of(posts: list[Post]) -> Iterator[list[Post]]:
    start = size = 0
    for end, post in enumerate(posts, 1):
        size += len(post.text)
        if size >= _CHARACTERS_AT_ONCE or end == len(posts):
            yield posts[start:end]
            start, size = end, 0


def run_server(settings: ServeSettings, load: Loader = load_normalizer) -> None:
    run_to_the_end(settings, lambda: Server(settings, load))
