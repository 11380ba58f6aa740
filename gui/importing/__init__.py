"""Previewing and importing files that people already have."""
