"""Tables saved as text, by any logger or spreadsheet."""
