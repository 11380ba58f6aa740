"""The modes of any stretch of any channel, by VMD or by EEMD."""
