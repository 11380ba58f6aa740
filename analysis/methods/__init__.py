"""Pure array code, one method a file."""
