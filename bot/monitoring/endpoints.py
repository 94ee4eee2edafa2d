"""The optional `/health` and `/metrics` endpoints."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.engine.inbox import Engine
from bot.events import Platform
from bot.store import StoreError
from classifiers.errors import UserError

log = logging.getLogger(__name__)


@asynccontextmanager
async def monitoring(engine: Engine, platforms: Mapping[str, Platform]) -> AsyncIterator[None]:
    """Listen for the length of a block, if the config asks for it."""
    config, metrics = engine.config.metrics, engine.metrics
    if not config.enabled:
        yield
        return

    async def health(request: web.Request) -> web.Response:
        parts = {name: platform.connected for name, platform in platforms.items()}
        serving = any(parts.values()) and not engine.draining
        try:
            await engine.store.servers.load(["health"])
            parts["database"] = True
        except StoreError:
            parts["database"] = serving = False
        # One platform down is reported but is no reason for a supervisor to restart the other.
        status = "down" if not serving else "ok" if all(parts.values()) else "degraded"
        return web.json_response({"status": status, **parts}, status=200 if serving else 503)

    async def figures(request: web.Request) -> web.Response:
        for name, platform in platforms.items():
            metrics.connected.labels(name).set(platform.connected)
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
