"""The bot: platforms in, one engine, one store."""
