"""What is in an archive, read within limits."""
