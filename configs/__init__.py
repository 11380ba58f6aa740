"""Validated settings, and the shipped rigs and trial schemes."""
