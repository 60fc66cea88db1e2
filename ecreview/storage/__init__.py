"""Reading and writing: the files under review, and the disposable cache."""
