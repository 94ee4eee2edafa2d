"""Builds the data folder from public repositories."""
