"""`python -m bot` is `twss-bot`."""

from bot.cli import main

main()
