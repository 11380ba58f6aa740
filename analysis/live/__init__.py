"""Diagnosis while the machine runs."""

# The recorder may not import analysis, so it is handed this name for its workers to load.
DIAGNOSER = "analysis.live.diagnoser:Diagnoser"
