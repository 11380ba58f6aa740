"""Bearing faults from vibration: physical evidence, the spectrum and a small network."""
