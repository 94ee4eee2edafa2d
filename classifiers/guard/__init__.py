"""Vetoes that keep the bot quiet, from a message and from the conversation before it."""
