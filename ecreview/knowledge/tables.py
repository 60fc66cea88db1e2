"""The facts that EasyBuild's packages do not hold. Each file in data/ says under `source` where its facts come from."""

from __future__ import annotations

import json
import os
from typing import Any

FOLDER = os.path.join(os.path.dirname(__file__), "data")


def table(name: str) -> dict[str, Any]:
    """One of ecreview's own tables, such as `cuda`, read from its file: call it once, when your module is imported.

    The tables follow upstream, so their names and contents may change in any release.
    """
    with open(os.path.join(FOLDER, f"{name}.json"), "rb", buffering=0) as stream:
        content: dict[str, Any] = json.loads(stream.read().decode())
    return content
