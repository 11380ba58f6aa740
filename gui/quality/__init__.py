"""Quality rules in the window: mining a table, and flagging rows by stored rules."""
