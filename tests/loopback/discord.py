"""A fake Discord for the unmodified discord.py, and what members can do on it."""

import itertools

from aiohttp import web

from tests.loopback import discord_payloads as payloads
from tests.loopback.base import FakePlatform
from tests.loopback.discord_gateway import Gateway
from tests.loopback.discord_interactions import Interactions
from tests.loopback.discord_rest import Rest, respond
from tests.loopback.world import Channel, Message


class FakeDiscord(Interactions, FakePlatform):
    """`permissions` is the number in the invite link. Its own operations are in `Rest.routes`."""

    name = "discord"
    token = "loopback.discord.token"

    def __init__(self, permissions):
        self._serial = itertools.count()
        super().__init__()
        self.permissions = permissions
        self.valid_token = self.token
        self.message_content_enabled = True
        self.logins_left = 1000
        self.has_entry_point = False  # as an app with an Activity has
        self.endpoint_url = None
        self.nonces = {}  # the post that each has made
        self.commands = []  # as last synced
        self.callbacks, self.answers = {}, {}  # by interaction token
        self.gateway = Gateway(self)

    @property
    def gateway_url(self):
        return f"ws://{self.address}/gateway"

    @property
    def settings(self):
        """The `[discord]` table of a config file that points here."""
        return {"api_url": f"http://{self.address}/api/v10", "gateway_url": self.gateway_url}

    @property
    def environment(self):
        return {"DISCORD_TOKEN": self.token}

    async def connected(self, count=1, seconds=10):
        await self.until(lambda: len(self.gateway.live) >= count, seconds)

    async def drop_connections(self):
        await self.gateway.drop()

    async def revoke_token(self):
        self.valid_token = None
        await self.gateway.close(4004)

    def guild(self, server, **extra):
        return payloads.guild(server, self.bot, self.admin, self.permissions) | extra

    def granted(self, channel):
        ruling = channel.parent if channel.kind == "thread" else channel
        return self.permissions & ~payloads.denied_bits(ruling)

    async def join(self):
        """Invite the bot to a new server; return the channel where its note belongs."""
        server = self.add_server()
        server.joined_at = payloads.timestamp(self._new_id())
        await self.gateway.dispatch(server, "GUILD_CREATE", self.guild(server))
        return server.channels[0]

    async def remove_bot(self, server=None, **extra):
        server = server or self.server
        server.installed = bool(extra.get("unavailable"))
        await self.gateway.dispatch(server, "GUILD_DELETE", dict(id=server.id, **extra))

    async def open_channel(self, kind="text", parent=None, *, name=None, private=False):
        channel = self.add_channel(parent and parent.server, kind, parent)
        channel.name, channel.private = name, private
        if kind != "dm":
            await self._announce(channel, "THREAD_CREATE" if kind == "thread" else "CHANNEL_CREATE")
        return channel

    async def start_thread(self, opener):
        """Start a thread from a message, whose id it takes."""
        thread = Channel(opener.id, opener.channel.server, "thread", opener.channel)
        self.channels[thread.id] = thread
        thread.server.channels.append(thread)
        await self._announce(thread, "THREAD_CREATE")
        await self.say("", opener.author, thread, type=payloads.THREAD_STARTER)
        return thread

    async def start_post(self, forum, title, text):
        """Start a forum post, whose first message has the post's id."""
        post = await self.open_channel("thread", forum, name=title)
        opener = Message(post.id, post, self.member, text)
        opener.payload = payloads.message(opener)
        self._keep(opener)
        await self.deliver(opener)
        return post

    async def delete_channel(self, channel, *, tell=True):
        """Delete a channel or thread. Its messages get no events of their own."""
        for gone in [each for each in channel.server.channels if channel in (each, each.parent)]:
            del self.channels[gone.id]
            channel.server.channels.remove(gone)
        if tell:
            event = "THREAD_DELETE" if channel.kind == "thread" else "CHANNEL_DELETE"
            await self._announce(channel, event)

    async def hide(self, channel, member):
        """Keep a member from reading a channel, or out of a private thread."""
        channel.hidden_from.add(member.id)
        if channel.kind != "thread":
            await self._announce(channel, "CHANNEL_UPDATE")

    async def grant(self, permission):
        """Give everyone, the bot included, one more permission."""
        self.permissions |= payloads.PERMISSIONS[permission]
        everyone = payloads.role(self.server.id, self.permissions, position=0)
        event = dict(guild_id=self.server.id, role=everyone)
        await self.gateway.dispatch(self.server, "GUILD_ROLE_UPDATE", event)

    async def add_role(self, permissions=0):
        """Make a role, and return its id for `add_member(roles=...)`."""
        role = self._new_id()
        self.server.roles[role] = permissions
        event = dict(guild_id=self.server.id, role=payloads.role(role, permissions))
        await self.gateway.dispatch(self.server, "GUILD_ROLE_CREATE", event)
        return role

    async def deny(self, channel, *what, tell=True):
        channel.denied = set(what)
        if tell:
            await self._announce(channel, "CHANNEL_UPDATE")

    def compose(self, text, author=None, channel=None, *, age=0, reply_to=None, **fields):
        """Make a message without delivering it. `fields` overrule those of its payload."""
        message = Message(
            self._new_id(age=age), channel or self.channel, author or self.member, text
        )
        message.reply_to = reply_to and reply_to.id
        message.payload = payloads.message(message) | fields
        if reply_to:
            message.payload["referenced_message"] = payloads.message(reply_to)
        self._keep(message)
        return message

    async def deliver(self, message):
        await self.gateway.dispatch(message.channel.server, "MESSAGE_CREATE", message.payload)

    async def edit(self, message, text=None, *, tell=True):
        """Change a message's text or, without one, attach a link preview."""
        change = {"embeds": [{"type": "link"}]}
        if text is not None:
            message.text = text
            change = {"content": text, "edited_timestamp": payloads.timestamp(self._new_id())}
        message.payload = message.payload | change
        if tell:
            await self._tell(message, "MESSAGE_UPDATE", message.payload)

    async def delete(self, message, *, tell=True):
        message.deleted = True
        if tell:
            await self._tell(message, "MESSAGE_DELETE", payloads.about(message, id=message.id))

    async def bulk_delete(self, *messages):
        for message in messages:
            message.deleted = True
        ids = [message.id for message in messages]
        await self._tell(message, "MESSAGE_DELETE_BULK", payloads.about(message, ids=ids))

    async def react(self, message, emoji, member=None, *, burst=False):
        member = member or self.member
        message.reactions.add((member.id, emoji))
        event = _reaction(message, emoji, member, burst)
        event |= dict(member=payloads.guild_member(member), message_author_id=message.author.id)
        await self._tell(message, "MESSAGE_REACTION_ADD", event)

    async def unreact(self, message, emoji, member=None, *, burst=False):
        member = member or self.member
        message.reactions.discard((member.id, emoji))
        event = _reaction(message, emoji, member, burst)
        await self._tell(message, "MESSAGE_REACTION_REMOVE", event)

    async def clear(self, message, emoji=None):
        """Clear one emoji, or all of them, as a moderator can."""
        message.reactions = {r for r in message.reactions if emoji not in (None, r[1])}
        if emoji:
            event = payloads.about(message, emoji=payloads.emoji(emoji))
            await self._tell(message, "MESSAGE_REACTION_REMOVE_EMOJI", event)
        else:
            await self._tell(message, "MESSAGE_REACTION_REMOVE_ALL", payloads.about(message))

    async def _tell(self, message, event, data):
        await self.gateway.dispatch(message.channel.server, event, data)

    async def _announce(self, channel, event):
        await self.gateway.dispatch(channel.server, event, payloads.channel(channel, self.bot))

    def _timeline_of(self, message):
        return message.channel.id

    def _new_id(self, kind=None, age=0):
        milliseconds, serial = int((self.now() - age) * 1000), next(self._serial)
        if kind == "T":
            # Servers take turns among the shards.
            milliseconds = payloads.EPOCH_MS + 2**36 + len(self.servers)
        return str((milliseconds - payloads.EPOCH_MS) << 22 | serial % 2**22)

    def _routes(self):
        return [*Rest(self).routes(), web.get("/gateway", self.gateway.serve)]

    def _fault_response(self, fault):
        body = {"message": "Injected fault", "retry_after": fault.retry_after, "global": False}
        headers = {"Via": "1.1 loopback", "Retry-After": str(fault.retry_after)}
        return respond(body | {"code": fault.code or 0}, fault.status, headers)


def _reaction(message, emoji, member, burst):
    emoji = payloads.emoji(emoji)
    return payloads.about(message, user_id=member.id, emoji=emoji, burst=burst, type=int(burst))
