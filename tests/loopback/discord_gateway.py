"""Discord's gateway: identify, heartbeats, shards, and resume with replay."""

import contextlib
import json
from collections import deque
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.loopback import discord_payloads as payloads

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, ACK = (
    0, 1, 2, 6, 7, 9, 10, 11,
)  # fmt: skip
MESSAGE_CONTENT = 1 << 15
INTENTS = {"MESSAGE_REACTION": 1 << 10, "MESSAGE": 1 << 9, "INTERACTION": 0, "": 1}


@dataclass(eq=False)
class Session:
    id: str
    intents: int
    shard: list[int]
    socket: web.WebSocketResponse | None
    request: web.Request
    sequence: int = 0
    sent: deque = field(default_factory=lambda: deque(maxlen=1000))
    ready: bool = False

    def covers(self, server):
        return (int(server.id) >> 22) % self.shard[1] == self.shard[0]

    async def dispatch(self, event, data):
        needed = next(bit for prefix, bit in INTENTS.items() if event.startswith(prefix))
        if self.intents & needed != needed:
            return
        if "content" in data and not self.intents & MESSAGE_CONTENT:
            data = data | {"content": ""}
        self.sequence += 1
        frame = json.dumps({"op": DISPATCH, "t": event, "s": self.sequence, "d": data})
        self.sent.append((self.sequence, frame))
        if self.socket is not None:
            with contextlib.suppress(ConnectionError):
                await self.socket.send_str(frame)


class Gateway:
    def __init__(self, discord):
        self._discord = discord
        self.sessions = {}
        self.identifies = []  # the payload of each
        self.resumes = 0

    @property
    def live(self):
        return [s for s in self.sessions.values() if s.socket is not None and s.ready]

    async def dispatch(self, server, event, data):
        for session in list(self.sessions.values()):
            if session.covers(server):
                await session.dispatch(event, data)

    async def drop(self):
        """Cut every connection; what happens meanwhile is replayed on resume."""
        for session in self.live:
            session.socket = None
            session.request.transport.abort()

    async def ask_to_reconnect(self):
        for session in self.live:
            socket, session.socket = session.socket, None
            await socket.send_json({"op": RECONNECT, "d": None})

    async def invalidate(self):
        """End every session for good, so that the client identifies afresh."""
        for session in self.live:
            del self.sessions[session.id]
            await session.socket.send_json({"op": INVALID_SESSION, "d": False})

    async def close(self, code):
        for session in self.live:
            del self.sessions[session.id]
            await session.socket.close(code=code)

    async def serve(self, request):
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41_250}})
        with contextlib.suppress(ConnectionError):
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._receive(request, socket, **frame.json())
                    self._discord._changed()
        for session in list(self.sessions.values()):
            if session.socket is socket:
                session.socket = None
                if socket.close_code == 1000:
                    del self.sessions[session.id]
        self._discord._changed()
        return socket

    async def _receive(self, request, socket, op, d):
        if op == HEARTBEAT:
            await socket.send_json({"op": ACK})
        elif op in (IDENTIFY, RESUME) and d["token"] != self._discord.valid_token:
            await socket.close(code=4004)
        elif op == IDENTIFY:
            await self._identify(request, socket, d)
        elif op == RESUME:
            await self._resume(request, socket, d)

    async def _identify(self, request, socket, data):
        discord = self._discord
        self.identifies.append(data)
        if data["intents"] & MESSAGE_CONTENT and not discord.message_content_enabled:
            await socket.close(code=4014)
            return
        shard = data.get("shard", [0, 1])
        session = Session(f"s{len(self.identifies)}", data["intents"], shard, socket, request)
        servers = [s for s in discord.servers if s.installed and session.covers(s)]
        ready = dict(
            v=10,
            user=payloads.user(discord.bot),
            guilds=[dict(id=server.id, unavailable=True) for server in servers],
            session_id=session.id,
            resume_gateway_url=discord.gateway_url,
            shard=shard,
            application=dict(id=discord.bot.id, flags=0),
        )
        await session.dispatch("READY", ready)
        for server in servers:
            if server.available:
                await session.dispatch("GUILD_CREATE", discord.guild(server, unavailable=False))
        session.ready = True
        self.sessions[session.id] = session

    async def _resume(self, request, socket, data):
        if not (session := self.sessions.get(data["session_id"])):
            await socket.send_json({"op": INVALID_SESSION, "d": False})
            return
        replayed = data["seq"]
        while missed := [item for item in session.sent if item[0] > replayed]:
            for replayed, frame in missed:  # noqa: B007
                await socket.send_str(frame)
        session.socket, session.request = socket, request
        self.resumes += 1
        await session.dispatch("RESUMED", {})
