"""From an instrument's bytes to samples on the rig's timeline, whatever carried them."""
