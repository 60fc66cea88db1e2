"""Rules, and running them: discovery, settings, suppression and the fix loop."""
