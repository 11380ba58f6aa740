"""Doubtful captures wait here for the operator, whose decisions make a model's next version."""
