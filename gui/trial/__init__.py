"""Running a trial: the go/no-go page, alarms, keys, and how each run ended."""
