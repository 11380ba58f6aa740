"""NMEA 0183: what receivers send, and the logs that hold it."""
