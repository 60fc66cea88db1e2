"""An R package's DESCRIPTION."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ecreview.archives.needs.need import Metadata, Need, Purpose

_PURPOSES: Mapping[str, Purpose] = {"Depends": "run", "Imports": "import", "LinkingTo": "link"}
_ITEM = re.compile(r"([A-Za-z][\w.]*)(?: ?\( ?([<>]=?|[=!]=) ?([\w.-]+) ?\))?")


def read_description(text: str) -> Metadata:
    lines = re.sub(r"\n[ \t]+", " ", "\n".join(line for line in text.splitlines() if not line.startswith("#")))
    fields = {key: " ".join(value.split()) for key, _, value in (line.partition(":") for line in lines.split("\n"))}
    needs = [
        Need("R", purpose, item[1], f"{item[2]} {item[3]}" if item[2] else "")
        for key, purpose in _PURPOSES.items()
        for written in fields.get(key, "").split(",")
        if (item := _ITEM.fullmatch(written.strip()))
    ]
    return Metadata(fields.get("Package"), fields.get("Version"), needs)
