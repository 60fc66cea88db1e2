from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import Easystack, Finding, Severity, Span, YamlValue, nearest, rule
from ecreview_checks.easystacks._eessi import named_version

_COMMIT_OPTIONS = ("from-commit", "include-easyblocks-from-commit")
# Finding the nearest name takes milliseconds each.
_MOST_UNKNOWN_OPTIONS = 100
_INDENT_OPTIONS = "Indent `options:` deeper than the file name, and each option deeper still"


@rule(Severity.ERROR, site=True)
def malformed_easystack(stack: Easystack) -> Iterator[Finding]:
    """EasyBuild cannot read the easystack, or reads something other than what was meant.

    `eb` looks at an entry's options only when its turn comes, which may be hours into the run. The rule reports
    invalid YAML, a wrong shape or indentation, a repeated key, an option that `eb` does not have, a commit that is not
    40 hexadecimal digits, and values that YAML changes: `8.10` becomes `8.1`, and `1` counts as `true` and is dropped.

    If the file's name asks for another version of EasyBuild than the installed one, as `eb-4.9.4` does, an unknown
    option is reported only when it looks like a typing mistake.

    Bad (stack.yml):
        easyconfigs:
          - demo-1.0-GCC-13.3.0.eb:
            options:
              parallel: 1
    Good (stack.yml):
        easyconfigs:
          - demo-1.0-GCC-13.3.0.eb:
              options:
                parallel: '1'
    """
    if stack.error is not None:
        reason = stack.error.reason
        is_layout = any(word in reason for word in ("block", "mapping values", "simple key"))
        advice = ". Check the indentation, and the colon after a file name that has options" if is_layout else ""
        yield Finding(stack.error.span, f"This is not valid YAML: {reason}{advice}")
        return
    root = stack.root
    listed = root and root.get("easyconfigs")
    if root is None or listed is None:
        at = root.span if root else Span(0, 0)
        yield Finding(at, "An easystack needs the top-level key `easyconfigs:`, with the list of files below it")
        return
    yield from _repeated_keys(root)
    if listed.items is None:
        at = next(key.span for key, value in root.pairs or () if value is listed)
        yield Finding(at, "`easyconfigs` must be a list. Start each entry below it with `- `, or write `[]`")
    for item in listed.items or ():
        yield from _check_entry(item)
    yield from _check_options(stack)


def _repeated_keys(mapping: YamlValue) -> Iterator[Finding]:
    seen = set()
    for key, _ in mapping.pairs or ():
        if key.text in seen:
            yield Finding(key, f"`{key.text}` is given twice, and YAML keeps only the last. Merge the two")
        seen.add(key.text)


def _check_entry(item: YamlValue) -> Iterator[Finding]:
    name, body = item.pairs[0] if item.pairs else (item, None)
    if not isinstance(name.plain, str):
        yield Finding(name, "An entry must be the name of an easyconfig. Write the name here, or delete the entry")
    elif re.search(r"\.eb\s", name.plain):
        advice = "Put each file on a line of its own after `- `, with a colon before its `options`"
        yield Finding(name, f"YAML reads `{name.plain}` as one file name. {advice}")
    elif item.pairs and len(item.pairs) > 1:
        key = item.pairs[1][0]
        advice = "Start it with `- `" if (key.text or "").endswith(".eb") else _INDENT_OPTIONS
        yield Finding(key, f"`{key.text}` stands level with `{name.text}`, and an entry has only one key. {advice}")
    elif name.plain == "options":
        yield Finding(name, f"EasyBuild takes this `options` for a file name. Drop the `- `. {_INDENT_OPTIONS}")
    elif body is not None and body.pairs is not None:
        yield from _check_body(body)
    elif body is not None and (body.plain or body.items):
        yield Finding(body, f"Only `options:` may follow `{name.text}:`, with the options below it")


def _check_body(body: YamlValue) -> Iterator[Finding]:
    yield from _repeated_keys(body)
    for key, options in body.pairs or ():
        if key.text != "options":
            advice = "Write `options`" if nearest(key.text or "", ["options"]) else "Indent it below `options:`"
            yield Finding(key, f"`{key.text}` is not allowed here: an entry can have only `options`. {advice}")
        elif options.pairs is None and (options.plain is not None or options.items):
            yield Finding(options, "Each option must be written as `name: value`, with a space and no `- ` before it")
        else:
            yield from _repeated_keys(options)


def _check_options(stack: Easystack) -> Iterator[Finding]:
    unknown: dict[str, str | None] = {}
    for name, value in (option for entry in stack.entries for option in entry.options):
        text = name.text or ""
        if text not in stack.known_options and text not in unknown and len(unknown) < _MOST_UNKNOWN_OPTIONS:
            unknown[text] = _unknown_option(stack, text)
        if message := unknown.get(text):
            yield Finding(name, message)
        elif message := _wrong_value(stack, text, value):
            yield Finding(value if value.text != "" else name, message)


def _unknown_option(stack: Easystack, name: str) -> str | None:
    known = stack.known_options
    # `eb` accepts the start of a name, if only one option starts so.
    if len(name) > 1 and sum(option.startswith(name) for option in known) == 1:
        return None
    is_installed = named_version(stack) in (None, stack.knowledge.version)
    meant = nearest(name.lstrip("-").replace("_", "-"), known, 0.7 if is_installed else 0.9)
    if meant is None and not is_installed:
        return None
    return f"`eb` has no option `{name}`. " + (f"Write `{meant}`" if meant else "`eb --help` lists them")


def _wrong_value(stack: Easystack, name: str, value: YamlValue) -> str | None:
    takes, plain = stack.known_options.get(name), value.plain
    if value.pairs is not None:
        return f"The value of `{name}` is a mapping, which `eb` cannot take. Check the indentation, or quote it"
    scalars: Sequence[YamlValue] = [value] if value.items is None else value.items
    if takes == "refused":
        is_switch = value.items is None and (plain in (True, None) or plain is False)
        return None if is_switch else f"`{name}` is a switch and takes no value. Write `true` or `false`"
    if value.items is None and plain is None and takes == "required":
        return f"`{name}` needs a value"
    if value.items is None and plain == 1 and plain is not True and not name.endswith("amend"):
        return f"EasyBuild takes `{value.text}` for `true`, and passes `--{name}` with no value. Write `'{value.text}'`"
    if isinstance(plain, bool):
        return f"`{name}` needs a value, and YAML reads `{value.text}` as a switch" if takes == "required" else None
    for one in scalars:
        if isinstance(one.plain, (int, float)) and str(one.plain) != one.text:
            return f"YAML turns `{one.text}` into `{one.plain}`. Write `'{one.text}'`"
        if name in _COMMIT_OPTIONS and not re.fullmatch(r"[0-9a-f]{40}", one.text or ""):
            return _not_a_commit(name, one.text or "")
    return None


def _not_a_commit(name: str, text: str) -> str:
    is_hash = re.fullmatch(r"[0-9a-f]+", text)
    fault = f"`{text}` has {len(text)} digits" if is_hash else f"`{text}` is not a commit hash"
    return f"{fault}, and `{name}` needs all 40 digits of one commit, in lower case"
