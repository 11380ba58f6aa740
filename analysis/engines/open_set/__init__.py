"""Names the trained states of a waveform, and says when it is none of them."""
