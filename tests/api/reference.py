"""docs/api.md, from the docstrings."""

import re
import textwrap

from tests.api.surface import STANDARD_BASES

INTRODUCTION = """\
# API reference

Generated from the docstrings by `scripts/test --update tests/test_api.py`. [Writing a rule](plug-ins.md) is the guide.

What a release has keeps working in every later one: names, parameters, and the fields of tuples in their order.
A class that is shown without parameters is made by ecreview, never by a rule.

`tests/api/released.json` records that promise, and a test holds the code to it. At a release, renew it with
`python -m tests.api.snapshot`.
"""
OTHERS = "Types that are not exported"
ABOUT_OTHERS = "A rule meets these in the signatures above, and does not import them."
_WIDTH = 100


def markdown(surface):
    listed = {one.name for names in surface.values() for one in names}
    blocks = [INTRODUCTION]
    for module, names in surface.items():
        blocks += [f"## `{module}`"] if module else [f"## {OTHERS}", ABOUT_OTHERS]
        blocks.append(_links(names, [one for earlier in _before(surface, module) for one in earlier]))
        for one in names:
            blocks += [f"### `{one.name}`", f"```python\n{_declaration(one)}\n```", one.docstring]
            blocks += _members(one, listed)
    return "\n\n".join(block.strip("\n") for block in blocks if block) + "\n"


def _before(surface, module):
    return list(surface.values())[: list(surface).index(module)]


def _links(names, earlier):
    """A heading that differs from an earlier one only by case, as `rule` from `Rule`, gets a number in its anchor."""
    anchors = [one.name.lower() for one in earlier]
    links = []
    for one in names:
        count = anchors.count(one.name.lower())
        links.append(f"[`{one.name}`](#{one.name.lower()}{f'-{count}' if count else ''})")
        anchors.append(one.name.lower())
    return textwrap.fill(", ".join(links), 120, break_on_hyphens=False)


def _declaration(one):
    if one.kind == "function":
        return f"def {_signature(one, _WIDTH)}"
    if one.kind == "tuple":
        return "\n    ".join([f"class {one.name}(NamedTuple):", *map(_parameter, one.parameters)])
    if one.kind == "class":
        return f"class {_signature(one, _WIDTH)}"
    return _signature(one)


def _members(one, listed):
    """What a class has from one that is listed too is only named."""
    shown = [base for base in one.bases if base in listed or base in STANDARD_BASES]
    blocks = [f"A kind of {', '.join(f'`{base}`' for base in shown)}."] if shown else []
    items = []
    for member in one.members:
        if member.owner not in shown:
            note = f" ({member.kind})" if member.kind in ("classmethod", "staticmethod") else ""
            text = re.sub(r"(?m)^(?=.)", "  ", member.docstring)
            items.append(f"- `{_signature(member)}`{note}" + (f"<br>\n{text}" if text else ""))
    blocks.append("\n".join(items))
    for base in shown:
        if names := [f"`{member.name}`" for member in one.members if member.owner == base]:
            blocks.append(textwrap.fill(f"From [`{base}`](#{base.lower()}): {', '.join(names)}.", 120))
    return blocks


def _signature(one, width=None):
    if one.parameters is None:
        return _parameter((one.name, one.type, one.value))
    parameters = [_parameter(parameter) for parameter in one.parameters]
    result = f" -> {one.type}" if one.type else ""
    line = f"{one.name}({', '.join(parameters)}){result}"
    if width and len(line) > width:
        return "".join([f"{one.name}(\n", *(f"    {parameter},\n" for parameter in parameters), f"){result}"])
    return line


def _parameter(parameter):
    name, annotation, default = parameter
    return name + (f": {annotation}" if annotation else "") + (f" = {default}" if default else "")
