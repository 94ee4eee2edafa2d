"""Builds and measures the models."""
