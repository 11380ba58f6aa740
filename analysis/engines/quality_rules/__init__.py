"""Quality rules as an engine: a row for each run or window, and a list of rules for a class."""
