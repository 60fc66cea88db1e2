"""What a file means: typed views of easyconfigs, Python files and easystacks."""
