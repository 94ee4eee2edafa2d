"""Rebuilds the tables of both papers."""
