"""Dependencies and toolchains."""
