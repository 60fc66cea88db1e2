"""Writing the easyconfig for another toolchain or version."""
