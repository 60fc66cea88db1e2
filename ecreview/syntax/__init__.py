"""A file's text, its spans, trees and comments, and edits to it."""
