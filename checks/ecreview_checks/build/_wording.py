"""Quoting code in a message."""


def brief(text: str, *, keep_end: bool = False) -> str:
    """Text cut to fit into a message."""
    text = " ".join(text.split()).replace("`", "'")
    if len(text) <= 40:
        return text
    return f"...{text[-37:]}" if keep_end else f"{text[:37]}..."
