"""The parts of the fault campaign. Each has `run(trial)`."""
