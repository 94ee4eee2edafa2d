"""The optional `/health` and `/metrics` endpoints."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.config import MetricsConfig
from bot.monitoring.metrics import Metrics
from classifiers.errors import UserError

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve_endpoints(
    config: MetricsConfig,
    metrics: Metrics,
    report_health: Callable[[], Awaitable[dict[str, object]]],
) -> AsyncIterator[None]:
    """Listen for the length of a block, if the config asks for it."""
    if not config.enabled:
        yield
        return
    from aiohttp import web

    async def health(request: web.Request) -> web.Response:
        report = await report_health()
        return web.json_response(report, status=503 if report["status"] == "down" else 200)

    async def figures(request: web.Request) -> web.Response:
        body = generate_latest(metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes([web.get("/health", health), web.get("/metrics", figures)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, config.host, config.port).start()
        except OSError as error:
            raise UserError(
                f"Cannot listen on {config.host}:{config.port}: {error.strerror}. "
                "Change metrics.host or metrics.port."
            ) from None
        log.info("monitoring", extra={"host": config.host, "port": runner.addresses[0][1]})
        yield
    finally:
        await runner.cleanup()
