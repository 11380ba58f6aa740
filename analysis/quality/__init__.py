"""Quality rules: from a table with a row for each test, to rules that flag rows at risk."""
