"""What the generated module sets, and the code that is added to it."""
