"""Python data as JSON, keeping tuples apart from lists."""

from __future__ import annotations

import json
from typing import Any


def encode(data: object) -> Any:
    if isinstance(data, tuple):
        return {"$tuple": [encode(item) for item in data]}
    if isinstance(data, list):
        return [encode(item) for item in data]
    if isinstance(data, dict):
        return {str(key): encode(item) for key, item in data.items()}
    return data if data is None or isinstance(data, (str, int, float)) else f"<{type(data).__name__}>"


def is_plain(data: object) -> bool:
    """False for what stands for a function or another object, or for an unknown value."""
    return not (isinstance(data, str) and data[:1] + data[-1:] == "<>" and data[1:-1].isidentifier())


def decode(text: str) -> Any:
    if "$tuple" not in text:
        return json.loads(text)
    return json.loads(text, object_hook=lambda data: tuple(data["$tuple"]) if "$tuple" in data else data)
