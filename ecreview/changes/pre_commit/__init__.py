"""What pre-commit does not tell a hook: why it runs, which files the user leaves out, and which edits are stashed."""
