"""Sources, patches and checksums."""
