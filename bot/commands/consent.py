"""`optout`, `optin` and `forget`: a member's control over their own messages and data."""

from bot.commands import wording
from bot.commands.context import Context
from bot.commands.declaration import subcommand


@subcommand("optout", "Leave my messages alone on this server")
async def optout(context: Context) -> str:
    """Opt out, and take back the member's recent actions and any that is being sent."""
    member = context.command.member
    await context.store.servers.set_consent(context.server, member, opted_in=False)
    await context.reload()
    taken_back = await context.sender.follow_opt_out(context.server, member)
    recent = " I took back what I said to you in the last hour." if taken_back else ""
    return (
        "You are opted out. I will leave your messages on this server alone until you run "
        f"`/twss optin`, and I tell nobody.{recent} `/twss forget` erases what I already hold."
    )


@subcommand("optin", "Let the bot answer my messages")
async def optin(context: Context) -> str:
    """Opt in, which also counts where the audience is `opted-in`."""
    member = context.command.member
    if context.state.consent.get(member):
        return "You are already opted in. `/twss optout` undoes it."
    await context.store.servers.set_consent(context.server, member, opted_in=True)
    await context.reload()
    return (
        "You are opted in, so I may answer your messages in the channels where I am on. "
        "`/twss optout` undoes it."
    )


@subcommand("forget", "Erase my stored messages and votes on this server")
async def forget(context: Context) -> str:
    """Erase a member's data, but never their opt-out."""
    member = context.command.member
    texts, votes = await context.store.erasure.member(context.server, member)
    await context.reload()
    opted_out = context.state.consent.get(member) is False
    return (
        f"I erased {wording.count(texts, 'stored message')} and {wording.count(votes, 'vote')} "
        "of yours, and I no longer know which messages were yours. "
        + ("You are still opted out." if opted_out else "To be left alone, run `/twss optout`.")
    )
