"""What the bot would do with messages from a file: `replay` and `score`."""
