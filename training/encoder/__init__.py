"""Trains the bundled BERT encoder: teacher, student, screen and export."""
