"""One event, start to finish, for any platform."""
