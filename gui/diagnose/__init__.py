"""The Diagnose workspace."""
