"""How a slash command is declared. Every platform renders its commands from these."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Option:
    """One argument. Every value arrives as a string."""

    name: str
    description: str
    required: bool = False
    choices: tuple[str, ...] = ()
    """The only values allowed, if there is such a list."""
    suggestions: tuple[str, ...] = ()
    """Values to offer while the member types; others are allowed too."""
    parse: Callable[[str], object] = str
    """Turns the string into the handler's argument, or raises `ValueError` saying what is valid."""
    prose: bool = False
    """Whether the value is free text, in which other options' words mean nothing."""


@dataclass(frozen=True, slots=True)
class Subcommand:
    """One verb. Required options come first."""

    name: str
    summary: str
    run: Callable[..., Awaitable[str]]
    """Takes a `Context`, then the options that were given, by name; returns the answer."""
    options: tuple[Option, ...] = ()


@dataclass(frozen=True, slots=True)
class Group:
    """One top-level slash command."""

    name: str
    summary: str
    admin_only: bool
    subcommands: tuple[Subcommand, ...]


def subcommand(
    name: str, summary: str, *options: Option
) -> Callable[[Callable[..., Awaitable[str]]], Subcommand]:
    """Declare the decorated handler as a subcommand."""
    return lambda run: Subcommand(name, summary, run, options)
