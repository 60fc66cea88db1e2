"""The other easyconfigs: look-up, toolchain hierarchies and dependency resolution."""
