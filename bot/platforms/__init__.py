"""Chat services. Each only translates between its own payloads and `bot.events`."""
