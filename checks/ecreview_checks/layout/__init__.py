"""Order, white space and comments."""
