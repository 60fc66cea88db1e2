"""Whole easyconfigs from a few lines."""

from __future__ import annotations

import re
from collections.abc import Mapping

DEMO = "demo-1.0-GCC-13.3.0.eb"
DEMO_PATH = f"d/demo/{DEMO}"
HEADER = {
    "easyblock": "'ConfigureMake'",
    "name": "'demo'",
    "version": "'1.0'",
    "homepage": "'https://example.org/demo'",
    "description": "'A demonstration.'",
    "toolchain": "{'name': 'GCC', 'version': '13.3.0'}",
}


def completed(snippet: str) -> str:
    """An easyconfig made of the snippet and those mandatory parameters that it does not set.

    They describe `demo` 1.0, built by `ConfigureMake` with `GCC` 13.3.0.
    """

    def missing(parameters: Mapping[str, str]) -> str:
        return "".join(
            f"{name} = {code}\n" for name, code in parameters.items() if not re.search(rf"^{name} =", snippet, re.M)
        )

    return "\n".join(filter(None, [missing(HEADER), snippet, missing({"moduleclass": "'tools'"})]))
