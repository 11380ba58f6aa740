"""The Campaign workspace."""
