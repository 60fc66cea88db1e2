"""What a file means: static evaluation, and typed views of the result."""
