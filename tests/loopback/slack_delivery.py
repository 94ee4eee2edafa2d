"""Slack's two ways to deliver: Socket Mode envelopes and signed HTTP requests."""

import asyncio
import contextlib
import hashlib
import hmac
import itertools
import json
import socket
import time
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from tests.loopback.slack_api import record_answer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def signed(body, secret, age=0):
    """The headers that sign a request body."""
    timestamp = str(int(time.time() - age))
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:{body}".encode(), hashlib.sha256)
    return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest.hexdigest()}"}


class Delivery:
    """Each payload goes to one connection in turn, and is kept until it is acknowledged."""

    def __init__(self, slack):
        self._slack = slack
        self._turn = itertools.count()
        self.unacknowledged = {}

    async def send(self, kind, payload):
        envelope_id = self._slack._new_id("E")
        self.unacknowledged[envelope_id] = kind, payload
        await self._attempt(envelope_id, kind, payload, retry=0)

    async def retry(self):
        for envelope_id, (kind, payload) in list(self.unacknowledged.items()):
            await self._attempt(envelope_id, kind, payload, retry=1)

    def _acknowledged(self, envelope_id, body):
        _, payload = self.unacknowledged.pop(envelope_id, (None, {}))
        if body and "command" in payload:
            record_answer(self._slack, payload["trigger_id"], body)
        self._slack._changed()

    def _next_of(self, choices):
        return choices[next(self._turn) % len(choices)]


class SocketDelivery(Delivery):
    def __init__(self, slack):
        super().__init__(slack)
        self.connections = []  # (socket, transport)

    async def serve(self, request):
        websocket = web.WebSocketResponse(compress=False)
        await websocket.prepare(request)
        connection = websocket, request.transport
        await websocket.send_json({"type": "hello", "num_connections": len(self.connections) + 1})
        self.connections.append(connection)
        await self.retry()
        self._slack._changed()
        with contextlib.suppress(ConnectionError):
            async for frame in websocket:
                if frame.type is aiohttp.WSMsgType.TEXT:
                    ack = frame.json()
                    self._acknowledged(ack["envelope_id"], ack.get("payload"))
        if connection in self.connections:
            self.connections.remove(connection)
        self._slack._changed()
        return websocket

    async def connected(self, count, seconds):
        await self._slack.until(lambda: len(self.connections) >= count, seconds)

    async def drop(self):
        while self.connections:
            self.connections.pop()[1].abort()

    async def ask_to_reconnect(self):
        leaving, self.connections = self.connections, []
        for websocket, _ in leaving:
            await websocket.send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def close(self):
        await self.drop()

    async def _attempt(self, envelope_id, kind, payload, retry):
        envelope = dict(type=kind, envelope_id=envelope_id, payload=payload, retry_attempt=retry)
        envelope["accepts_response_payload"] = kind != "events_api"
        if self.connections:
            with contextlib.suppress(ConnectionError):
                await self._next_of(self.connections)[0].send_json(envelope)


class HttpDelivery(Delivery):
    def __init__(self, slack):
        super().__init__(slack)
        self.ports = [free_port()]  # append one for each further replica
        self._session = None

    async def post(self, body, headers, port=None):
        """Send any body to the bot; return the status and text of its answer."""
        self._session = self._session or aiohttp.ClientSession()
        url = f"http://127.0.0.1:{port or self._next_of(self.ports)}/slack/events"
        headers = {"Content-Type": "application/json"} | headers
        async with self._session.post(url, data=body, headers=headers) as response:
            return response.status, await response.text()

    async def connected(self, count, seconds):
        """Verify the request URL as Slack does, then send what was missed."""
        body = json.dumps({"type": "url_verification", "challenge": "say this back"})
        async with asyncio.timeout(seconds):
            for port in self.ports[:count]:
                while True:
                    with contextlib.suppress(aiohttp.ClientError):
                        _, text = await self.post(body, self._signed(body), port)
                        assert "say this back" in text
                        break
                    await asyncio.sleep(0.02)
        await self.retry()

    async def drop(self):
        session, self._session = self._session, None
        if session:
            await session.close()

    close = drop

    def _signed(self, body):
        return signed(body, self._slack.secret, age=-self._slack.clock_ahead)

    async def _attempt(self, envelope_id, kind, payload, retry):
        headers = {"X-Slack-Retry-Num": str(retry)} if retry else {}
        body = json.dumps(payload)
        if kind != "events_api":
            body = urlencode(payload if kind == "slash_commands" else {"payload": body})
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        with contextlib.suppress(aiohttp.ClientError):
            status, text = await self.post(body, headers | self._signed(body))
            if status == 200:
                self._acknowledged(envelope_id, json.loads(text) if text else None)
