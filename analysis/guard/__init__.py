"""Tells known from singular and unknown, in front of any engine's features."""
