"""Tools that look closely at one stretch of one channel, for any workspace to embed."""
