"""Settings by scope, and their values as people type them."""
