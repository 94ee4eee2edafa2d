"""Texts in, verdicts out."""
