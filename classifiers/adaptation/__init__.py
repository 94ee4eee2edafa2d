"""Fitting and checking the adjustments that feedback makes to the bundled models."""
