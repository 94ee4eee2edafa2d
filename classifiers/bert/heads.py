"""What each of the encoder's outputs means."""

from classifiers.verdict import Veto

SENSITIVE = tuple(veto for veto in Veto if veto not in (Veto.TOO_LONG, Veto.CONVERSATION))
HEADS = ("joke", "sarcasm", *SENSITIVE)
"""A model folder of format 1 lacks the last two."""
JOKE, SARCASM = 0, 1
GUARD = slice(2, len(HEADS))
