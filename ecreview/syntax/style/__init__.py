"""What pycodestyle and pyflakes say about a file, and edits that change only its layout."""
