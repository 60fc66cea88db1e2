"""Applying patches in memory, as EasyBuild and GNU patch would on disk."""
