"""Commands that mine and apply quality rules."""

from cli.console import Commands

COMMANDS: Commands = []
