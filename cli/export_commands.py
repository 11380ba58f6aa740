"""Commands that write sessions in other formats."""

from cli.console import Commands

COMMANDS: Commands = []
