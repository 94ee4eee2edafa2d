"""What the fake Discord and the fake Slack share: a listener, a record and injected faults."""

import asyncio
import email.utils
import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

from aiohttp import web

from tests.loopback.world import Channel, Member, Server


class Refusal(Exception):
    """Raised by a handler with the error response that the real service would give."""

    def __init__(self, reason, response):
        self.reason, self.response = reason, response


@dataclass
class Fault:
    status: int | None = None
    retry_after: float = 0
    code: int | str | None = None
    cut: bool = False
    gate: asyncio.Event | None = None


class FakePlatform:
    """A chat service on 127.0.0.1. Use it as an async context manager.

    It starts with one server, one channel, an admin and a member, which are also the defaults
    of `say`, `react`, `command` and the rest. Faults name an operation: "post", "react",
    "delete", or one of the platform's own.
    """

    def __init__(self):
        self.servers, self.members, self.messages = [], {}, {}
        self.channels = {}
        self.timelines = defaultdict(list)  # messages by channel or thread, for history
        self.posts = []  # every message that the bot made, in order
        self.calls = Counter()  # requests by operation
        self.refusals = []  # (operation, reason) for each request refused on its merits
        self.on_post = None  # called with each new post, for benchmarks
        self.clock_ahead = 0  # seconds by which the service's clock leads this machine's
        self._faults = defaultdict(deque)
        self._waiters = set()
        self.bot = self.add_member(bot=True)
        self.admin = self.add_member(admin=True)
        self.member = self.add_member()
        self.server = self.add_server()
        self.channel = self.server.channels[0]

    async def __aenter__(self):
        app = web.Application()
        app.add_routes(self._routes())
        app.on_response_prepare.append(self._stamp)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def now(self):
        return time.time() + self.clock_ahead

    async def _stamp(self, request, response):
        response.headers["Date"] = email.utils.formatdate(self.now(), usegmt=True)

    def add_server(self):
        """Add a server with one text channel. A connected bot is not told: see `join`."""
        server = Server(self._new_id("T"))
        self.servers.append(server)
        self.add_channel(server)
        return server

    def add_channel(self, server=None, kind="text", parent=None):
        channel = Channel(self._new_id("C"), server or self.server, kind, parent)
        self.channels[channel.id] = channel
        channel.server.channels.append(channel)
        return channel

    def add_member(self, *, admin=False, bot=False, roles=(), guest=False):
        member = Member(self._new_id("U"), admin, bot, list(roles), guest)
        self.members[member.id] = member
        return member

    async def say(self, *args, **kwargs):
        """Compose a member's message and deliver it."""
        message = self.compose(*args, **kwargs)
        await self.deliver(message)
        return message

    def replies_to(self, message):
        return [post for post in self.posts if post.reply_to == message.id]

    def fail(self, operation, status, *, times=1, retry_after=0, code=None):
        """Answer the next requests with an HTTP error, and do nothing."""
        self._faults[operation].extend([Fault(status, retry_after, code)] * times)

    def cut(self, operation):
        """Carry out the next request, then drop the connection in place of answering."""
        self._faults[operation].append(Fault(cut=True))

    def hold(self, operation):
        """Keep the next request waiting until the returned event is set."""
        gate = asyncio.Event()
        self._faults[operation].append(Fault(gate=gate))
        return gate

    async def until(self, condition, seconds=10):
        """Return `condition()` once it is true; it is tried whenever the bot does something."""
        async with asyncio.timeout(seconds):
            while not (result := condition()):
                waiter = asyncio.get_running_loop().create_future()
                self._waiters.add(waiter)
                await waiter
        return result

    async def reply_to(self, message):
        """Wait for the bot's reply to a message."""
        return (await self.until(lambda: self.replies_to(message)))[0]

    async def flush(self):
        """Return once the bot has received every event so far, by queueing a command behind."""
        await self.command("/twss help")

    def _changed(self):
        while self._waiters:
            if not (waiter := self._waiters.pop()).done():
                waiter.set_result(None)

    def _keep(self, message):
        self.messages[message.id] = message
        self.timelines[self._timeline_of(message)].append(message)

    def _record_post(self, post):
        self._keep(post)
        self.posts.append(post)
        if self.on_post:
            self.on_post(post)

    async def _serve(self, operation, handler, request):
        await request.read()
        self.calls[operation] += 1
        fault = self._faults[operation].popleft() if self._faults[operation] else Fault()
        try:
            if fault.gate:
                self._changed()
                await fault.gate.wait()
            if fault.status:
                return self._fault_response(fault)
            response = await handler(request)
            if fault.cut:
                request.transport.abort()
            return response
        except Refusal as refusal:
            self.refusals.append((operation, refusal.reason))
            return refusal.response
        finally:
            self._changed()
