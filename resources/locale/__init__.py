"""The translations, and the script that keeps them up with the source."""
