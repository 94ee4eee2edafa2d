"""Slack's Web API, refusing what the token or the manifest's scopes do not allow."""

from functools import partial
from itertools import islice

from aiohttp import web

from tests.loopback.base import Refusal
from tests.loopback.world import Answer, Message

BOT_ID = "B0000000001"
# Slack's own names, written out so that the adapter's table is not tested against itself.
EMOJI_NAMES = {
    "👍": "+1",
    "👍🏿": "+1::skin-tone-6",
    "👎": "-1",
    "😂": "joy",
    "🤣": "rolling_on_the_floor_laughing",
    "😬": "grimacing",
    "❌": "x",
    "🙃": "upside_down_face",
    "😏": "smirk",
    "🎉": "tada",
    "🤦": "face_palm",
    "🥰": "smiling_face_with_3_hearts",
}
EMOJI = {name: emoji for emoji, name in EMOJI_NAMES.items()}
EMOJI |= {"thumbsup": "👍", "thumbsdown": "👎"}


def refusal(error, **extra):
    return Refusal(error, web.json_response({"ok": False, "error": error} | extra))


class WebApi:
    def __init__(self, slack):
        self._slack = slack

    def routes(self):
        table = [
            ("auth.test", "login", None, self._auth_test),
            ("apps.connections.open", "connect", None, self._open),
            ("chat.postMessage", "post", "chat:write", self._post),
            ("chat.delete", "delete", "chat:write", self._delete),
            ("reactions.add", "react", "reactions:write", partial(self._react, True)),
            ("reactions.remove", "unreact", "reactions:write", partial(self._react, False)),
            ("reactions.get", "message", "reactions:read", self._one_message),
            ("users.info", "user", "users:read", self._user),
            ("conversations.info", "channel", None, self._channel_info),
            ("conversations.members", "members", None, self._members),
            ("conversations.history", "history", None, self._history),
            ("conversations.replies", "thread", None, self._replies),
        ]
        serve = self._slack._serve
        routes = [
            web.route("*", f"/api/{method}", partial(serve, name, partial(self._call, scope, run)))
            for method, name, scope, run in table
        ]
        return [*routes, web.post("/respond/{id}", partial(serve, "answer", self._respond))]

    async def _call(self, scope, run, request):
        slack = self._slack
        valid = slack.app_token if run == self._open else slack.valid_token
        if request.headers.get("Authorization") != f"Bearer {valid}":
            raise refusal("invalid_auth" if valid else "token_revoked")
        if scope:
            self._require(scope)
        is_json = request.content_type == "application/json"
        body = await request.json() if is_json else await request.post()
        result = await run({**request.query, **body})
        headers = {"x-oauth-scopes": ",".join(slack.scopes)}
        return web.json_response({"ok": True} | result, headers=headers)

    def _require(self, scope):
        if scope not in self._slack.scopes:
            raise refusal("missing_scope", needed=scope)

    def _channel(self, arguments, *needs, scope=None):
        channel = self._slack.channels.get(arguments["channel"])
        if channel is None or (channel.kind == "private" and "view" in channel.denied):
            raise refusal("channel_not_found")
        if scope:
            family = {"private": "groups", "dm": "im"}.get(channel.kind, "channels")
            self._require(f"{family}:{scope}")
        if needs and "view" in channel.denied:
            raise refusal("not_in_channel")
        if channel.denied.intersection(needs):
            raise refusal("restricted_action")
        return channel

    def _message(self, channel, ts):
        message = self._slack.messages.get(ts)
        if message is None or message.deleted or message.payload["channel"] != channel.id:
            raise refusal("message_not_found")
        return message

    async def _auth_test(self, arguments):
        slack = self._slack
        team = dict(team="A workspace", team_id=slack.server.id, url=f"http://{slack.address}/")
        grid = {"enterprise_id": slack.enterprise} if slack.enterprise else {}
        return team | dict(user="twss-bot", user_id=slack.bot.id, bot_id=BOT_ID, **grid)

    async def _open(self, arguments):
        return {"url": f"ws://{self._slack.address}/socket"}

    async def _post(self, arguments):
        slack, channel = self._slack, self._channel(arguments, "post")
        if not arguments.get("text"):
            raise refusal("no_text")
        thread_ts = arguments.get("thread_ts")
        if thread_ts and slack.messages[thread_ts].deleted:
            # Slack does not refuse a reply to a deleted message: it lands in the channel.
            thread_ts = None
        place = slack.channels.get(thread_ts, channel)
        post = Message(slack._new_id(), place, slack.bot, arguments["text"], thread_ts)
        post.payload = arguments
        slack._record_post(post)
        event = slack.message_event(post)
        slack.publish_soon(place, event)
        return dict(channel=channel.id, ts=post.id, message=event)

    async def _delete(self, arguments):
        message = self._message(self._channel(arguments), arguments["ts"])
        if message.author is not self._slack.bot:
            raise refusal("cant_delete_message")
        message.deleted = True
        self._slack.publish_soon(message.channel, self._slack.deletion_event(message))
        return {}

    async def _react(self, adding, arguments):
        slack = self._slack
        message = self._message(self._channel(arguments, "react"), arguments["timestamp"])
        if not (emoji := EMOJI.get(arguments["name"])):
            raise refusal("invalid_name")
        if ((slack.bot.id, emoji) in message.reactions) == adding:
            raise refusal("already_reacted" if adding else "no_reaction")
        slack.publish_soon(
            message.channel, slack.change_reaction(message, emoji, slack.bot, adding)
        )
        return {}

    async def _user(self, arguments):
        if not (member := self._slack.members.get(arguments["user"])):
            raise refusal("user_not_found")
        user = dict(id=member.id, team_id=self._slack.server.id, is_admin=member.admin)
        user |= dict(is_bot=member.bot, is_restricted=member.guest)
        return {"user": user | self._slack.profiles.get(member.id, {})}

    async def _channel_info(self, arguments):
        channel = self._channel(arguments, scope="read")
        info = dict(id=channel.id, is_member="view" not in channel.denied, is_archived=False)
        info |= dict(is_private=channel.kind == "private", is_ext_shared=channel.kind == "shared")
        return {"channel": info | {"is_read_only": "post" in channel.denied}}

    async def _members(self, arguments):
        channel = self._channel(arguments, scope="read")
        members = [member for member in self._slack.members if member not in channel.hidden_from]
        page, more = self._page(members, arguments)
        return {"members": page} | more

    def _between(self, arguments, timeline):
        """Yield a channel's or thread's messages within the times asked for, newest first."""
        oldest, latest = arguments.get("oldest", "0"), arguments.get("latest", "9")
        inclusive = arguments.get("inclusive") in ("1", "true")
        for message in reversed(self._slack.timelines[timeline]):
            ts = message.id
            if not message.deleted and (oldest < ts < latest or (inclusive and ts == latest)):
                yield message

    def _page(self, items, arguments):
        start = int(arguments.get("cursor") or 0)
        size = min(int(arguments.get("limit", 100)), self._slack.page_limit)
        page = list(islice(items, start, start + size + 1))
        cursor = str(start + size) if len(page) > size else ""
        return page[:size], dict(has_more=bool(cursor), response_metadata={"next_cursor": cursor})

    def _fetched(self, message):
        if message.deleted:
            return dict(subtype="tombstone", ts=message.id, user="USLACKBOT", text="Deleted.")
        is_ours = message.author is self._slack.bot
        return self._slack.message_event(message) if is_ours else message.payload

    async def _one_message(self, arguments):
        channel, ts = self._channel(arguments, "history"), arguments["timestamp"]
        has_replies = any(not reply.deleted for reply in self._slack.timelines[ts])
        message = self._slack.messages[ts] if has_replies else self._message(channel, ts)
        return {"type": "message", "message": self._fetched(message)}

    async def _history(self, arguments):
        channel = self._channel(arguments, "history", scope="history")
        page, more = self._page(self._between(arguments, channel.id), arguments)
        return {"messages": [*map(self._fetched, page)]} | more

    async def _replies(self, arguments):
        """Each page is oldest first, and starts with the thread's first message."""
        self._channel(arguments, "history", scope="history")
        if not (root := self._slack.messages.get(arguments["ts"])):
            raise refusal("thread_not_found")
        replies = list(self._between(arguments, root.id))
        order = 1 if self._slack.threads_page_from_end else -1
        page, more = self._page(replies[::order], arguments)
        return {"messages": [*map(self._fetched, [root, *page[::-order]])]} | more

    async def _respond(self, request):
        record_answer(self._slack, request.match_info["id"], await request.json())
        return web.Response(text="ok")


def record_answer(slack, trigger_id, body):
    answer = Answer(body["text"], body.get("response_type") != "in_channel", body)
    slack.answers.setdefault(trigger_id, []).append(answer)
