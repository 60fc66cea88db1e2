"""The built-in rules: a folder for each family, a module for each rule."""
