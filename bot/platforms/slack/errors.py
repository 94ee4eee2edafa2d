"""Slack's error codes, in words that say what to do."""

from bot.events import PlatformError

NOT_INVITED = "I'm not in this channel. Add me with /invite @twss-bot first."
NOT_VISIBLE = (
    "I can't see this conversation. I never work in DMs. If it is a private channel, or was made "
    "private, I need an invitation and an app that was set up for private channels."
)
PRIVATE = (
    "This channel is private, and my app was not set up for private channels, so I hear nothing "
    "here. Whoever runs me can change that with `twss-bot setup --manifest --private-channels`."
)
SHARED = "This channel is shared with another organisation, and I stay out of those."
READ_ONLY = "Posting is restricted in this channel. Allow me to post in the channel's settings."
ARCHIVED = "This channel is archived."
RATE_LIMITED = "ratelimited"
_LASTING = {
    "channel_not_found": NOT_VISIBLE,
    "is_archived": ARCHIVED,
    "missing_scope": "My app lacks a scope for this channel. If it is private, see `/twss why`.",
    "not_in_channel": NOT_INVITED,
    "restricted_action": READ_ONLY,
    "restricted_action_read_only_channel": READ_ONLY,
    "restricted_action_non_threadable_channel": "This channel allows no threads for my replies.",
}
_UNCERTAIN = {"fatal_error", "internal_error", "request_timeout", "service_unavailable"}


class SlackError(PlatformError):
    """Slack answered with an error code."""

    def __init__(self, code: str, reason: str | None = None, *, maybe_done: bool = False) -> None:
        reason = reason or _LASTING.get(code) or f"Slack refused the request ({code})."
        maybe_done = maybe_done or code in _UNCERTAIN
        super().__init__(reason, maybe_done=maybe_done, lasting=code in _LASTING)
        self.code = code


class RateLimited(SlackError):
    """Slack wants no more calls of a method for a while."""

    def __init__(self, method: str, seconds: float) -> None:
        reason = f"Slack's rate limit on {method} was reached (HTTP 429). That passes by itself."
        super().__init__(RATE_LIMITED, reason)
        self.seconds = seconds
