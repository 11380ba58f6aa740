"""What is stored: samples, tags, labels and gaps, and the library that holds them."""
