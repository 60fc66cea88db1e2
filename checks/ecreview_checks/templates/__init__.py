"""Templates, constants and string formatting."""
