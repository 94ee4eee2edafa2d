"""What keeps the bot from hearing or acting, for `why`, `status` and `enable`.

Nothing here depends on who has opted out.
"""

import asyncio
from collections.abc import Collection
from dataclasses import replace

from bot import policy
from bot.commands import wording
from bot.commands.context import LOOK_UP_SECONDS, Context
from bot.events import Place, PlatformError
from bot.settings.scopes import SERVER_WIDE, Settings
from bot.store import Store, StoreError
from bot.store.records import Action, Status
from classifiers.verdict import Detector

WARNING = "⚠️"

_LONGEST_CAUSE = 300
_MAX_FAULTS = 5


async def faults_here(context: Context) -> list[str]:
    """List what is broken where the command was typed, with each cause."""
    place = context.command.place
    causes = [await cannot_post(context, place), *await _causes(context, place.channel)]
    return _warnings([cause for cause in causes if cause])


async def faults_in(context: Context, scopes: Collection[str]) -> list[str]:
    """List what is broken on the server, and in some of its channels or threads."""
    server = context.command.place.server
    found = await asyncio.gather(*(cannot_post(context, Place(server, each)) for each in scopes))
    blocked = [
        f"{context.platform.mention_channel(scope)}: {cause}"
        for scope, cause in zip(scopes, found, strict=True)
        if cause
    ]
    return _warnings(await _causes(context, None) + blocked)


async def cannot_post(context: Context, place: Place) -> str | None:
    """Ask the platform why the bot cannot hear or post in a place, and escape its answer."""
    try:
        async with asyncio.timeout(LOOK_UP_SECONDS):
            cause = await context.platform.why_cannot_post(place)
    except (PlatformError, TimeoutError) as error:
        cause = f"I could not check whether I can post: {str(error) or 'no answer came in time'}"
    return _escaped(context, cause) if cause else None


def quiet_times(context: Context, settings: Settings) -> list[str]:
    """Say whether a pause or a hush is running."""
    now, lines = context.now, []
    if now < settings.paused_until:
        length = wording.pause(settings.paused_until, now)
        lines.append(f"I am paused on the whole server {length}.")
    if now < settings.hushed_until:
        left = wording.roughly(settings.hushed_until - now)
        lines.append(f"A member has hushed me in this channel for another {left}.")
    return lines


async def used_up_caps(
    context: Context, settings: Settings, detectors: Collection[Detector]
) -> list[str]:
    """Say which daily caps are used up, and when each has room again."""
    if settings.cap is None:
        return []
    lines = []
    for detector in detectors:
        pace = await _pace(context, replace(settings, cooldown=0), detector)
        if (filled := pace.cap_filled) is not None:
            cap = wording.count(settings.cap, wording.ACTION[detector])
            wait = wording.roughly(filled + policy.DAY - context.now)
            lines.append(f"The daily cap of {cap} is used up. The next can come in {wait}.")
    return lines


async def cooldowns(context: Context) -> list[str]:
    """Say which cooldowns are running in the channel where the command was typed."""
    settings, lines = replace(context.settings, cap=None), []
    for detector in settings.detectors if settings.cooldown else []:
        if (last := (await _pace(context, settings, detector)).in_channel) is not None:
            wait = wording.roughly(last + settings.cooldown - context.now)
            action = wording.ACTION[detector]
            lines.append(f"I am cooling down after my last {action} here, for another {wait}.")
    return lines


async def _pace(context: Context, settings: Settings, detector: Detector) -> policy.Pace:
    """Run the claim's own check on an imagined action, so that the two cannot disagree."""
    imagined = Action(
        server=context.server,
        channel=context.command.place.channel,
        thread=None,
        message="",
        author="",
        detector=detector,
        kind=policy.kind_of_action(settings, detector),
        status=Status.CLAIMED,
        twss=0,
        sarcasm=0,
        threshold=0,
        model_version="",
        learned_model=None,
        created_at=context.now,
    )
    pace = await context.store.actions.check(imagined, settings, context.state.revision)
    return pace if isinstance(pace, policy.Pace) else policy.Pace()


async def _causes(context: Context, channel: str | None) -> list[str]:
    """List lasting faults of the process and the server, and of one channel or all of them."""
    platform = context.platform
    causes = [_escaped(context, problem) for problem in context.platform_problems]
    if not platform.connected:
        causes.append(f"My connection to {platform.name.title()} is down, so I miss messages.")
    if not await _can_write(context.store):
        # The error itself can name the operator's paths and hosts.
        causes.append(
            "I cannot save to my database, so I stay silent. It may be full or locked: "
            "tell whoever runs me."
        )
    for problem in await context.store.problems.lasting(context.server, context.now):
        if channel and problem.channel not in (channel, SERVER_WIDE):
            continue
        where = f"{platform.mention_channel(problem.channel)}: " if problem.channel else ""
        seen = f"(last seen {context.ago(problem.at)})"
        causes.append(f"{'' if channel else where}{_escaped(context, problem.cause)} {seen}")
    return causes


async def _can_write(store: Store) -> bool:
    """Say whether writes work, trying one only if the last one failed."""
    if store.database.write_failure:
        try:
            await store.probe_write()
        except StoreError:
            return False
    return True


def _escaped(context: Context, cause: str) -> str:
    return context.platform.escape(wording.shorten(cause, _LONGEST_CAUSE))


def _warnings(causes: list[str]) -> list[str]:
    lines = [f"{WARNING} {cause}" for cause in dict.fromkeys(causes)]
    if len(lines) <= _MAX_FAULTS:
        return lines
    return [*lines[:_MAX_FAULTS], f"{WARNING} And {len(lines) - _MAX_FAULTS:,} more."]
