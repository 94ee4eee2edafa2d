"""A member's say over their own messages and data."""

from bot.commands import wording
from bot.commands.context import Context
from bot.commands.declaration import subcommand


@subcommand("optout", "Never answer or mark my messages on this server")
async def optout(context: Context) -> str:
    """Opt out, which also stops an action that is already on its way."""
    member = context.command.member
    await context.store.servers.set_consent(context.server, member, opted_in=False)
    await context.sender.follow_opt_out(context.server, member)
    await context.reload()
    return (
        "You are opted out. I will not score, answer or mark your messages on this server until "
        "you run `/twss optin`, and I tell nobody. `/twss forget` erases what I already hold."
    )


@subcommand("optin", "Let the bot answer and mark my messages")
async def optin(context: Context) -> str:
    """Opt in, which also counts where the audience is `opted-in`."""
    member = context.command.member
    await context.store.servers.set_consent(context.server, member, opted_in=True)
    await context.reload()
    return "You are opted in, wherever I am enabled on this server. `/twss optout` undoes it."


@subcommand("forget", "Erase my stored text and votes on this server")
async def forget(context: Context) -> str:
    """Erase a member's data, but never their opt-out."""
    member = context.command.member
    texts, votes = await context.store.erasure.member(context.server, member)
    await context.reload()
    opted_out = context.state.consent.get(member) is False
    return (
        f"I erased {wording.count(texts, 'stored message')} and {wording.count(votes, 'vote')} "
        "of yours, and your name from my records of what I did. "
        + ("You are still opted out." if opted_out else "To be left alone, run `/twss optout`.")
    )
