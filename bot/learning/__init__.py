"""Learning from feedback: labels from votes, thresholds from labels, models from text."""
