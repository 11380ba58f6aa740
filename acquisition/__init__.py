"""Getting samples, and keeping them."""
