"""Source archives: finding, fetching and reading them. Nothing is unpacked to disk, and nothing in them is run."""
