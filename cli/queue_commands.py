"""Commands that review doubtful captures, and manage the model versions that follow."""

from cli.console import Commands

COMMANDS: Commands = []
