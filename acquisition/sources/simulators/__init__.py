"""Simulated rigs, and the demo campaigns that are run on them."""
