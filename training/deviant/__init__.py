"""Builds the tagger, the lexicon and the published DEviaNT."""
