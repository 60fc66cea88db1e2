"""Hook files and easyblocks."""
