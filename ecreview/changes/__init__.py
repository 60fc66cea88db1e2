"""What a change touches, and which findings are its own."""
