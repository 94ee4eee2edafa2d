"""A fake Slack workspace for the unmodified Bolt, and what members can do in it."""

import asyncio
import html
import itertools

from aiohttp import web

from tests.loopback.base import FakePlatform
from tests.loopback.slack_api import WebApi
from tests.loopback.slack_delivery import HttpDelivery, SocketDelivery
from tests.loopback.slack_events import Events, top_channel
from tests.loopback.world import Channel, Message

SUBSCRIPTIONS = {"channel": "message.channels", "group": "message.groups", "im": "message.im"}


class FakeSlack(Events, FakePlatform):
    """The app is installed from `manifest`, which sets the mode, scopes, events and commands.

    Text is passed as Slack would send it, with entities and `<@U…>`. A thread is a channel
    whose id is its first message's. Slack's own operations are in `WebApi.routes`.
    """

    name = "slack"
    token = "xoxb-loopback"
    app_token = "xapp-loopback"
    secret = "loopback-signing-secret"

    def __init__(self, manifest):
        self._serial = itertools.count(1)
        self._last_ts = 0
        super().__init__()
        self.manifest = manifest
        self.scopes = list(manifest["oauth_config"]["scopes"]["bot"])
        self.mode = "socket" if manifest["settings"]["socket_mode_enabled"] else "http"
        self.delivery = (SocketDelivery if self.mode == "socket" else HttpDelivery)(self)
        self.valid_token = self.token
        self.profiles = {}  # by member id: fields that overrule those of users.info
        self.enterprise = None  # the id of its Enterprise Grid organisation
        self.page_limit = 1000  # the most messages that one page holds
        self.threads_page_from_end = False
        self.answers = {}  # by trigger id
        self._echoes = set()

    async def __aexit__(self, *error):
        for task in self._echoes:
            task.cancel()
        await self.delivery.close()
        await super().__aexit__(*error)

    @property
    def settings(self):
        """The `[slack]` table of a config file that points here."""
        table = {"mode": self.mode, "api_url": f"http://{self.address}/api/"}
        return table if self.mode == "socket" else table | {"port": self.delivery.ports[0]}

    @property
    def environment(self):
        if self.mode == "socket":
            return {"SLACK_BOT_TOKEN": self.token, "SLACK_APP_TOKEN": self.app_token}
        return {"SLACK_BOT_TOKEN": self.token, "SLACK_SIGNING_SECRET": self.secret}

    async def connected(self, count=1, seconds=10):
        await self.delivery.connected(count, seconds)

    async def flush(self):
        await asyncio.gather(*self._echoes)
        await super().flush()

    async def drop_connections(self):
        await self.delivery.drop()

    async def revoke_token(self):
        self.valid_token = None

    async def join(self):
        """Invite the bot to a new channel, and return it."""
        channel = self.add_channel()
        event = dict(type="member_joined_channel", user=self.bot.id, channel=channel.id)
        await self.publish(channel, event)
        return channel

    async def remove_bot(self):
        self.valid_token = None
        await self.publish(self.channel, dict(type="app_uninstalled"))
        await self.publish(self.channel, dict(type="tokens_revoked", tokens={"bot": [self.bot.id]}))

    async def open_channel(self, kind="text", parent=None):
        if kind != "thread":
            return self.add_channel(kind=kind)
        return await self.start_thread(await self.say("A new thread", self.admin, parent))

    async def start_thread(self, opener):
        self.channels[opener.id] = Channel(opener.id, self.server, "thread", opener.channel)
        return self.channels[opener.id]

    async def delete_channel(self, channel, *, tell=True):
        """Delete a channel. Its messages get no events of their own."""
        del self.channels[channel.id]
        if tell:
            name = "group_deleted" if channel.kind == "private" else "channel_deleted"
            await self.publish(channel, dict(type=name, channel=channel.id))

    async def hide(self, channel, member):
        """Take a member out of a channel. A full member can still read a public one."""
        channel.hidden_from.add(member.id)

    def use_released_manifest(self):
        """Become an app that was made for version 0.1."""
        if "groups:history" not in self.scopes:
            self.scopes.remove("groups:read")
        for event in ("channel_deleted", "group_deleted"):
            self.manifest["settings"]["event_subscriptions"]["bot_events"].remove(event)

    async def deny(self, channel, *what, tell=True):
        channel.denied = set(what)

    def compose(self, text, author=None, channel=None, *, age=0, reply_to=None, **fields):
        """Make a message without delivering it. `fields` overrule those of its event."""
        channel = channel or self.channel
        message = Message(self._new_id(age=age), channel, author or self.member, text)
        message.reply_to = channel.id if channel.kind == "thread" else reply_to and reply_to.id
        message.payload = self.message_event(message) | fields
        self._keep(message)
        if fields.get("subtype") == "thread_broadcast" and message.reply_to:
            self.timelines[top_channel(channel).id].append(message)
        return message

    def replies_to(self, message):
        thread = message.reply_to or message.id
        return [post for post in self.posts if post.reply_to == thread and post.at > message.at]

    async def deliver(self, message):
        await self.publish(message.channel, message.payload)

    async def edit(self, message, text=None, *, tell=True):
        """Change a message's text or, without one, attach a link preview."""
        change = {"attachments": [{"title": "A page"}]}
        event = self._hidden_event(message, "message_changed") | {
            "previous_message": message.payload
        }
        if text is not None:
            message.text = text
            change = {"text": text, "edited": {"user": message.author.id, "ts": self._new_id()}}
        message.payload = message.payload | change
        if tell:
            await self.publish(message.channel, event | {"message": message.payload})

    async def delete(self, message, *, tell=True):
        message.deleted = True
        if tell:
            await self.publish(message.channel, self.deletion_event(message))

    async def react(self, message, emoji, member=None):
        await self.publish(message.channel, self.change_reaction(message, emoji, member, True))

    async def unreact(self, message, emoji, member=None):
        await self.publish(message.channel, self.change_reaction(message, emoji, member, False))

    async def command(self, line, member=None, channel=None, **fields):
        """Type a slash command of the manifest, and return its answer."""
        name, _, text = line.partition(" ")
        if name not in [c["command"] for c in self.manifest["features"]["slash_commands"]]:
            raise LookupError(f"The manifest has no {name}")
        payload = dict(command=name, text=html.escape(text, quote=False), team_id=self.server.id)
        payload |= dict(channel_id=(channel or self.channel).id, user_id=(member or self.member).id)
        if self.enterprise:
            payload["enterprise_id"] = self.enterprise
        return await self._ask("slash_commands", payload | fields)

    async def flag(self, message, member=None):
        """Use the message shortcut."""
        (shortcut,) = self.manifest["features"]["shortcuts"]
        payload = dict(
            type="message_action",
            callback_id=shortcut["callback_id"],
            team={"id": self.server.id},
            channel={"id": top_channel(message.channel).id},
            user={"id": (member or self.member).id, "team_id": self.server.id},
            message_ts=message.id,
            message=self.message_event(message),
        )
        return await self._ask("interactive", payload)

    async def publish(self, channel, event, **fields):
        """Send an event, if the app subscribes to it and can see the channel."""
        channel, name = top_channel(channel), event["type"]
        if name == "message":
            name = SUBSCRIPTIONS[event["channel_type"]]
        subscribed = self.manifest["settings"]["event_subscriptions"]["bot_events"]
        if name in subscribed and "view" not in channel.denied:
            installation = dict(team_id=self.server.id, user_id=self.bot.id, is_bot=True)
            body = dict(type="event_callback", team_id=self.server.id, event=event)
            body |= dict(event_id=self._new_id("Ev"), authorizations=[installation])
            body["is_ext_shared_channel"] = channel.kind == "shared"
            body["event_time"] = int(self.now())
            await self.delivery.send("events_api", body | fields)

    def publish_soon(self, channel, event):
        """Echo what the bot did without holding up the answer to its request."""
        task = asyncio.create_task(self.publish(channel, event))
        self._echoes.add(task)
        task.add_done_callback(self._echoes.discard)

    async def _ask(self, kind, payload):
        trigger_id = self._new_id("X")
        response_url = f"http://{self.address}/respond/{trigger_id}"
        await self.delivery.send(
            kind, payload | dict(trigger_id=trigger_id, response_url=response_url)
        )
        return (await self.until(lambda: self.answers.get(trigger_id)))[0]

    def _timeline_of(self, message):
        return message.reply_to or message.channel.id

    def _new_id(self, kind=None, age=0):
        if kind:
            return f"{kind}{next(self._serial):010}"
        self._last_ts = max(self._last_ts + 1, int(self.now() * 1e6))
        seconds, microseconds = divmod(self._last_ts, 1_000_000)
        return f"{seconds - int(age)}.{microseconds:06}"

    def _routes(self):
        socket = [web.get("/socket", self.delivery.serve)] if self.mode == "socket" else []
        return WebApi(self).routes() + socket

    def _fault_response(self, fault):
        error = fault.code or ("ratelimited" if fault.status == 429 else "fatal_error")
        body = {"ok": False, "error": error}
        headers = {"Retry-After": str(int(fault.retry_after))}
        return web.json_response(body, status=fault.status, headers=headers)
