"""The recorder, and the process that it runs in."""
