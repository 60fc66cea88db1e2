"""The rules of one site. Their family is named after this package: `site-rules`."""
