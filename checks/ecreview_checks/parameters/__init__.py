"""Names, types and values of parameters."""
