"""Trains the bundled BERT encoder: its lessons, its stages, the screen and the export."""
