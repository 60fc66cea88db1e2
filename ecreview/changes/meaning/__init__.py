"""What a change means: how each easyconfig differs from its old self or its nearest sibling."""
