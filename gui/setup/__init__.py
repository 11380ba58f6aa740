"""The Setup workspace: devices, channels, calibration, alarms and recording."""
