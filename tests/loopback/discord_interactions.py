"""What a member's Discord client does with the commands that the bot has synced."""

from tests.loopback import discord_payloads as payloads

SLASH, MESSAGE_MENU = 1, 3
COMMAND, AUTOCOMPLETE = 2, 4


class Interactions:
    """The part of `FakeDiscord` that runs commands."""

    async def command(self, line, member=None, channel=None):
        """Run a synced slash command, typed as one line, and return its answer."""
        name, subcommand, rest = [*line.removeprefix("/").split(" ", 2), ""][:3]
        declared = _named(_named(self.commands, name)["options"], subcommand)
        options = payloads.options(declared.get("options", []), rest)
        data = _slash(name, subcommand, options)
        return await self._answer(await self._interact(COMMAND, data, member, channel))

    async def suggestions(self, name, subcommand, option, typed):
        data = _slash(name, subcommand, [dict(name=option, type=3, value=typed, focused=True)])
        token = await self._interact(AUTOCOMPLETE, data, self.admin, None)
        callback = await self.until(lambda: self.callbacks.get(token))
        return [choice["value"] for choice in callback["data"]["choices"]]

    async def flag(self, message, member=None):
        """Use the message context menu."""
        (menu,) = [command for command in self.commands if command["type"] == MESSAGE_MENU]
        resolved = {"messages": {message.id: payloads.message(message)}}
        data = dict(name=menu["name"], type=MESSAGE_MENU, target_id=message.id, resolved=resolved)
        return await self._answer(await self._interact(COMMAND, data, member, message.channel))

    async def _answer(self, token):
        return (await self.until(lambda: self.answers.get(token)))[0]

    async def _interact(self, kind, data, member, channel):
        member, channel, token = member or self.member, channel or self.channel, self._new_id()
        permissions = str(payloads.MANAGE_SERVER if member.admin else 0)
        interaction = dict(
            id=token,
            token=token,
            application_id=self.bot.id,
            type=kind,
            version=1,
            data=data | {"id": self.bot.id},
            guild_id=channel.server.id,
            channel=payloads.channel(channel, self.bot),
            member=payloads.guild_member(member, permissions=permissions),
            app_permissions=str(self.granted(channel)),
            attachment_size_limit=0,
        )
        await self.gateway.dispatch(channel.server, "INTERACTION_CREATE", interaction)
        return token


def _named(declarations, name):
    return {declared["name"]: declared for declared in declarations}[name]


def _slash(name, subcommand, options):
    return dict(name=name, type=SLASH, options=[dict(name=subcommand, type=1, options=options)])
