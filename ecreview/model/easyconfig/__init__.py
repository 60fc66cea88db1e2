"""An easyconfig: its sections, dependencies, downloads, commands and defaults."""
