"""What a Python or R package asks for, and whether the build has it."""
