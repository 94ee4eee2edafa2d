"""Discord's REST API, refusing what the token or the invite's permissions do not allow."""

import json
from functools import partial
from itertools import islice

from aiohttp import web

from tests.loopback import discord_payloads as payloads
from tests.loopback.base import Refusal
from tests.loopback.world import Answer, Message

EPHEMERAL = 64
DEFERRED, AUTOCOMPLETE = 5, 8
MESSAGE_CONTENT_LIMITED = 1 << 19
# Without these the library sends one request at a time to each channel.
ROOMY_BUCKET = {
    "X-RateLimit-Limit": "10000",
    "X-RateLimit-Remaining": "9999",
    "X-RateLimit-Reset-After": "1",
}


def respond(data=None, status=200, headers=ROOMY_BUCKET):
    if data is None:
        return web.Response(status=204, headers=headers)
    # discord.py rejects the charset that web.json_response adds.
    body = json.dumps(data).encode()
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")


def refusal(status, code, text):
    return Refusal(text, respond({"code": code, "message": text}, status))


class Rest:
    def __init__(self, discord):
        self._discord = discord

    def routes(self):
        message = "/channels/{channel}/messages/{message}"
        table = [
            ("GET", "/users/@me", "login", self._me),
            ("GET", "/users/@me/guilds", "servers", self._servers),
            ("GET", "/oauth2/applications/@me", "application", self._application),
            ("GET", "/gateway/bot", "gateway", self._gateway),
            ("PUT", "/applications/{application}/commands", "sync", self._sync),
            ("POST", "/applications/{application}/commands", "add_command", self._add_command),
            ("GET", "/applications/{application}/commands", "commands", self._commands),
            ("GET", "/guilds/{server}", "server", self._server),
            ("GET", "/guilds/{server}/channels", "channels", self._channels),
            ("GET", "/guilds/{server}/members/{member}", "user", self._member),
            ("GET", "/channels/{channel}", "channel", self._channel_info),
            ("GET", "/channels/{channel}/thread-members/{member}", "members", self._thread_member),
            ("GET", message, "message", self._one_message),
            ("POST", "/channels/{channel}/messages", "post", self._post),
            ("GET", "/channels/{channel}/messages", "history", self._history),
            ("DELETE", message, "delete", self._delete),
            ("PUT", message + "/reactions/{emoji}/@me", "react", partial(self._react, True)),
            ("DELETE", message + "/reactions/{emoji}/@me", "unreact", partial(self._react, False)),
            ("POST", "/interactions/{id}/{token}/callback", "answer", self._callback),
            ("POST", "/webhooks/{application}/{token}", "follow_up", self._follow_up),
        ]
        serve = self._discord._serve
        return [
            web.route(
                verb, "/api/v10" + path, partial(serve, name, partial(self._checked, handler))
            )
            for verb, path, name, handler in table
        ]

    async def _checked(self, handler, request):
        authorised = request.headers.get("Authorization") == f"Bot {self._discord.valid_token}"
        if not authorised and "token" not in request.match_info:
            raise refusal(401, 0, "401: Unauthorized")
        return await handler(request)

    async def _me(self, request):
        return respond(payloads.user(self._discord.bot))

    async def _servers(self, request):
        permissions = str(self._discord.permissions)
        installed = [server for server in self._discord.servers if server.installed]
        return respond([dict(id=s.id, name="A server", permissions=permissions) for s in installed])

    async def _application(self, request):
        discord = self._discord
        return respond(
            dict(
                id=discord.bot.id,
                name="twss-bot",
                description="",
                icon=None,
                bot_public=False,
                bot_require_code_grant=False,
                owner=payloads.user(discord.admin),
                verify_key="",
                interactions_endpoint_url=discord.endpoint_url,
                flags=MESSAGE_CONTENT_LIMITED if discord.message_content_enabled else 0,
            )
        )

    async def _gateway(self, request):
        limit = dict(total=1000, remaining=self._discord.logins_left, reset_after=3_600_000)
        limit["max_concurrency"] = 1
        return respond(dict(url=self._discord.gateway_url, shards=1, session_start_limit=limit))

    async def _sync(self, request):
        discord = self._discord
        if discord.has_entry_point:
            raise refusal(400, 50240, "The Entry Point command cannot be removed in bulk")
        discord.commands = await request.json()
        ids = dict(application_id=discord.bot.id, description="")
        return respond([ids | c | {"id": discord._new_id()} for c in discord.commands])

    async def _add_command(self, request):
        discord, command = self._discord, await request.json()
        discord.commands = [c for c in discord.commands if c["name"] != command["name"]] + [command]
        return respond(command)

    async def _commands(self, request):
        return respond(self._discord.commands)

    def _guild(self, request):
        for server in self._discord.servers:
            if server.installed and server.id == request.match_info["server"]:
                return self._discord.guild(server)
        raise refusal(404, 10004, "Unknown Guild")

    async def _server(self, request):
        live_only = ("channels", "threads", "members")
        return respond({k: v for k, v in self._guild(request).items() if k not in live_only})

    async def _channels(self, request):
        return respond(self._guild(request)["channels"])

    async def _member(self, request):
        if not (member := self._discord.members.get(request.match_info["member"])):
            raise refusal(404, 10007, "Unknown Member")
        return respond(payloads.guild_member(member))

    async def _channel_info(self, request):
        return respond(payloads.channel(self._channel(request), self._discord.bot))

    async def _thread_member(self, request):
        thread, member = self._channel(request), request.match_info["member"]
        if member in thread.hidden_from:
            raise refusal(404, 10007, "Unknown Member")
        return respond(dict(id=thread.id, user_id=member, join_timestamp=payloads.JOINED, flags=0))

    def _channel(self, request, *needs):
        place = self._discord.channels.get(request.match_info["channel"])
        if place is None:
            raise refusal(404, 10003, "Unknown Channel")
        granted = self._discord.granted(place)
        can_view = granted & payloads.PERMISSIONS["view"] and "view" not in place.denied
        if place.kind == "voice" and "history" in needs:
            can_view = can_view and granted & payloads.PERMISSIONS["connect"]
        if not place.server.installed or not can_view:
            raise refusal(403, 50001, "Missing Access")
        bits = payloads.PERMISSIONS
        if place.kind == "thread":
            bits = bits | {"post": payloads.POST_IN_THREADS}
        if not all(granted & bits[need] for need in needs):
            raise refusal(403, 50013, "Missing Permissions")
        return place

    def _message(self, message_id):
        message = self._discord.messages.get(str(message_id))
        if message is None or message.deleted:
            raise refusal(404, 10008, "Unknown Message")
        return message

    async def _post(self, request):
        discord, body = self._discord, await request.json()
        reference = body.get("message_reference")
        place = self._channel(request, "post", *(["history"] if reference else []))
        if body.get("enforce_nonce") and (earlier := discord.nonces.get(body["nonce"])):
            return respond(payloads.message(self._message(earlier)))
        _check_content(body)
        target = discord.messages.get(str(reference["message_id"])) if reference else None
        if reference and (target is None or target.deleted):
            if reference.get("fail_if_not_exists", True):
                raise refusal(400, 50035, "Unknown message")
            target = None
        post = Message(discord._new_id(), place, discord.bot, body["content"], target and target.id)
        post.payload = body
        discord.nonces[body.get("nonce")] = post.id
        discord._record_post(post)
        await discord.gateway.dispatch(place.server, "MESSAGE_CREATE", payloads.message(post))
        return respond(payloads.message(post))

    async def _history(self, request):
        place, before = self._channel(request, "history"), int(request.query["before"])
        kept = (m for m in reversed(self._discord.timelines[place.id]) if not m.deleted)
        earlier = (message for message in kept if int(message.id) < before)
        return respond([*map(self._fetched, islice(earlier, int(request.query["limit"])))])

    async def _one_message(self, request):
        place = self._channel(request, "history")
        message = self._message(request.match_info["message"])
        if message.channel is not place:
            raise refusal(404, 10008, "Unknown Message")
        return respond(self._fetched(message))

    def _fetched(self, message):
        """A message as the REST API gives it: without its server or its author's roles."""
        is_ours = message.author is self._discord.bot
        payload = payloads.message(message) if is_ours else message.payload
        payload = {
            key: value for key, value in payload.items() if key not in ("guild_id", "member")
        }
        if "referenced_message" in payload:
            target = self._discord.messages.get(message.reply_to)
            is_there = target and not target.deleted
            payload["referenced_message"] = payloads.message(target) if is_there else None
        return payload

    async def _delete(self, request):
        self._channel(request)
        message = self._message(request.match_info["message"])
        if message.author is not self._discord.bot:
            raise refusal(403, 50013, "Missing Permissions")
        await self._discord.delete(message)
        return respond()

    async def _react(self, adding, request):
        self._channel(request, *(["react", "history"] if adding else []))
        message, discord = self._message(request.match_info["message"]), self._discord
        change = discord.react if adding else discord.unreact
        await change(message, request.match_info["emoji"], discord.bot)
        return respond()

    async def _callback(self, request):
        token, body = request.match_info["token"], await request.json()
        if token in self._discord.callbacks:
            raise refusal(400, 40060, "Interaction has already been acknowledged")
        if body["type"] not in (DEFERRED, AUTOCOMPLETE):
            self._record_answer(token, body["data"], body["data"])
        self._discord.callbacks[token] = body
        return respond({"interaction": {"id": request.match_info["id"], "type": 2}})

    async def _follow_up(self, request):
        discord, token, body = self._discord, request.match_info["token"], await request.json()
        if (callback := discord.callbacks.get(token)) is None:
            raise refusal(404, 10015, "Unknown Webhook")
        # The first follow-up takes its privacy from the deferral.
        first = callback["type"] == DEFERRED and token not in discord.answers
        self._record_answer(token, body, callback.get("data", {}) if first else body)
        shown = Message(discord._new_id(), discord.channel, discord.bot, body["content"])
        return respond(payloads.message(shown))

    def _record_answer(self, token, body, flagged):
        _check_content(body)
        answer = Answer(body["content"], bool(flagged.get("flags", 0) & EPHEMERAL), body)
        self._discord.answers.setdefault(token, []).append(answer)


def _check_content(body):
    if not 0 < len(body.get("content") or "") <= 2000:
        raise refusal(400, 50035, "Content must be 1 to 2000 in length")
