"""What each of the encoder's outputs means."""

from classifiers.verdict import Veto

SENSITIVE = tuple(veto for veto in Veto if veto is not Veto.TOO_LONG)
HEADS = ("joke", "sarcasm", *SENSITIVE)
JOKE, SARCASM = 0, 1
GUARD = slice(2, len(HEADS))
