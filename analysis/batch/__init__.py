"""Diagnosing many sessions: on all cores, in bounded memory, and never the same work twice."""
