"""Telling easystacks from other YAML, by their content. One that is invalid or has a misspelt key counts too."""

from __future__ import annotations

import re

_CODE_LINE = r"(?m)^(?!---)[ \t]*[^#\s].*"
_TOP_KEY = r"""(?m)^["']?easyconfigs["']?[ \t]*:(.*)"""
_ENTRY = r"""[ \t]*-[ \t]*["']?[^\s"']+\.eb\b"""
_KEY_ANYWHERE = r"""(?i)\beasy[\w-]{0,30}["']?\s*:"""
_LIST_IN_FLOW = r"""(?<![\w-])easyconfigs["']?\s*(?::\s*)?\["""


def is_easystack(text: str) -> bool:
    if re.search(r"(?m)^software:", text) and re.search(r"(?m)^ +toolchains:", text):
        return bool(re.search(r"(?m)^ +versions:", text))  # the layout of EasyBuild 4.3 to 4.6
    if "easyconfigs" not in text and ".eb" not in text:
        return False
    if _has_usual_layout(text):
        return True
    if not re.search(_KEY_ANYWHERE, text) and not _is_flow_with_list(text):
        return False
    from ecreview.model.easystack.reading import top_level_starts

    starts, is_whole = top_level_starts(text)
    if any(_opens_list(*start) for start in starts):
        return True
    return not is_whole and _is_flow_with_list(text)


def _has_usual_layout(text: str) -> bool:
    """By its lines, which holds wherever the YAML may break."""
    if key := re.search(_TOP_KEY, text):
        # Other tools' settings have such a key too, for a path or a repository.
        value = key[1].partition("#")[0].strip() or next(iter(re.findall(_CODE_LINE, text[key.end() :])), "-")
        return value.lstrip().startswith(("-", "[", "&", "*")) or bool(re.search(r"\.eb\b", value))
    first, second, *_ = [*re.findall(_CODE_LINE, text), "", ""]
    if re.fullmatch(r"(?i)easy[\w-]*[ \t]*:?", first.partition("#")[0].strip()):
        return bool(re.match(_ENTRY, second))
    return bool(re.match(_ENTRY, first)) and bool(re.search(r"(?m)^ +options:", text))


def _opens_list(key: str, is_list: bool, first_text: str) -> bool:
    names_a_file = bool(re.search(r"\.eb\b", first_text))
    if key == "easyconfigs":
        return is_list or names_a_file
    return key.lower().startswith("easy") and is_list and names_a_file


def _is_flow_with_list(text: str) -> bool:
    first = re.search(r"(?m)^(?!%)(?:---)?[ \t]*(?!---)([^#\s])", text)
    return first is not None and first[1] == "{" and bool(re.search(_LIST_IN_FLOW, text))
