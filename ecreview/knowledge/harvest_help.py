"""EasyBuild's help texts, for an editor. A part of the harvest. A key is a kind or an easyblock, and a name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any


def help_texts(easyblocks: Iterable[Any]) -> dict[str, str]:
    pairs = [*_of_framework(), *_of_templates(), *(pair for one in easyblocks for pair in _of_easyblock(one))]
    return {key: " ".join(str(text).split()) for key, text in pairs if text}


def _of_framework() -> Iterator[tuple[str, object]]:
    from easybuild.framework.easyconfig import constants, default, licenses, templates
    from easybuild.tools.config import DEFAULT_MODULECLASSES
    from easybuild.tools.toolchain.utilities import search_toolchain

    yield from ((f"parameter {name}", spec[1]) for name, spec in default.DEFAULT_CONFIG.items())
    yield from ((f"module class {name}", text) for name, text in DEFAULT_MODULECLASSES)
    yield from ((f"constant {name}", one.__doc__) for name, one in licenses.EASYCONFIG_LICENSES_DICT.items())
    for name, (_, text) in {**constants.EASYCONFIG_CONSTANTS, **templates.TEMPLATE_CONSTANTS}.items():
        yield f"constant {name}", text
    for toolchain in search_toolchain("")[1]:
        for table in (getattr(toolchain, one) for one in dir(toolchain) if re.fullmatch(r"\w+_OPTS", one)):
            if isinstance(table, dict):
                yield from ((f"option {name}", spec[1]) for name, spec in table.items() if isinstance(spec, tuple))


def _of_templates() -> Iterator[tuple[str, object]]:
    from easybuild.framework.easyconfig import templates

    texts = {name: f"The parameter `{name}`" for name in templates.TEMPLATE_NAMES_CONFIG}
    texts.update({f"{name}lower": f"`%({name})s` in lower case" for name in templates.TEMPLATE_NAMES_LOWER})
    parts = {"": "The version", "maj": "The first number", "min": "The second number", "short": "The first two numbers"}
    for software, prefix in reversed(templates.TEMPLATE_SOFTWARE_VERSIONS.items()):
        for part, words in parts.items():
            texts[f"{prefix}{part}ver"] = f"{words}{' of the version' * bool(part)} of the dependency {software}"
    texts.update(templates.TEMPLATE_NAMES_EASYCONFIG)
    texts.update({**templates.TEMPLATE_NAMES_EASYBLOCK_RUN_STEP, **templates.TEMPLATE_NAMES_DYNAMIC})
    return ((f"template {name}", text) for name, text in texts.items())


def _of_easyblock(easyblock: Any) -> Iterator[tuple[str, object]]:
    """Only what it does not have from a base that is harvested too."""
    bases = [one for one in easyblock.__bases__ if one.__module__.startswith("easybuild.easyblocks.")]
    inherited = {(name, str(spec[1])) for base in bases for name, spec in base.extra_options().items()}
    for name, spec in easyblock.extra_options().items():
        if (name, str(spec[1])) not in inherited:
            yield f"{easyblock.__name__} {name}", spec[1]
