"""What was deleted or edited on Slack while the bot was away."""

import asyncio
from functools import partial

from bot.events import ChannelDeleted, Deleted, Edited, Event, Inbox, Watched
from bot.platforms.catch_up import report_missed
from bot.platforms.slack.api import Api
from bot.platforms.slack.errors import SlackError
from bot.platforms.slack.translate import to_message, ts_of

CHANNEL_CHECK_SECONDS = 3600


async def catch_up(api: Api, team: str, inbox: Inbox) -> None:
    """Check the watched messages once. Check channels hourly: an older app gets no event."""
    watched = [each for each in await inbox.watched_messages() if each.place.server == team]
    messages = report_missed(inbox, watched, partial(_check_message, api))
    await asyncio.gather(messages, _keep_checking_channels(api, team, inbox))


async def _keep_checking_channels(api: Api, team: str, inbox: Inbox) -> None:
    while True:
        channels = [each.channel for each in await inbox.places_with_text() if each.server == team]
        await report_missed(inbox, channels, partial(_check_channel, api, team))
        await asyncio.sleep(CHANNEL_CHECK_SECONDS)


async def _check_channel(api: Api, team: str, channel: str) -> Event | None:
    try:
        await api.conversations_info(channel=channel)
    except SlackError as error:
        if error.code == "channel_not_found":
            # A private channel that removed the bot gives the same answer.
            return ChannelDeleted(team, channel, certain=False)
    return None


async def _check_message(api: Api, watched: Watched) -> Event | None:
    place = watched.place
    deleted = Deleted(place.server, (watched.message,))
    try:
        # This returns the whole message, and spends none of the rate limit on history.
        found = await api.reactions_get(channel=place.channel, timestamp=ts_of(watched.message))
    except SlackError as error:
        return deleted if error.code == "message_not_found" else None
    message = found["message"] or {}
    if message.get("subtype") == "tombstone":
        return deleted
    is_edited = float(message.get("edited", {}).get("ts", 0)) > watched.since
    return Edited(to_message(place.server, place.channel, message)) if is_edited else None
