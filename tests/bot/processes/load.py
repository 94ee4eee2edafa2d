"""Messages that are as costly to score as any can be."""

from classifiers.text import MAX_MESSAGE_CHARS
from tests.bot.stand_ins import JOKE, PLAIN

# It ends in a joke, so the encoder must read all of it for the guard.
COSTLY = (f". {PLAIN}. {JOKE}" * 100)[-MAX_MESSAGE_CHARS:]

# Normalisation makes seven characters of each of these, which brings it just under the limit.
SWELLING = f"{PLAIN}. {'㈝' * 500} {JOKE}"
