"""Models that watch a rig, each in a process of its own, and what their verdicts set off."""
