"""GitHub's REST API: reading a pull request, and posting a review."""
