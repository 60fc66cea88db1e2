from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easystack, EasystackEntry, Finding, Severity, rule

_OTHER_INSTALLATION = ("try-", "amend", "installpath", "prefix", "subdir-", "hidden", "stop", "fetch")


@rule(Severity.HINT)
def duplicate_easystack_entry(stack: Easystack) -> Iterator[Finding]:
    """An easyconfig is listed twice.

    By the second entry the module exists, so EasyBuild skips it, and its options have no effect. An entry is fine if it
    asks for a rebuild, or if the two differ in options that give another installation, such as `try-toolchain`.

    Bad (stack.yml):
        easyconfigs:
          - zlib-1.3.1.eb
          - zlib-1.3.1
    Good (stack.yml):
        easyconfigs:
          - zlib-1.3.1.eb
    """
    first: dict[object, EasystackEntry] = {}
    for entry in stack.entries:
        names = {name.text for name, _ in entry.options}
        earlier = first.setdefault((entry.file_name, _installation(entry)), entry)
        if earlier is not entry and not names & {"force", "f", "rebuild"}:
            line = stack.source.line_of(earlier.span.start)
            yield Finding(entry, f"`{entry.file_name}` is listed on line {line} already. Keep one of the two")


def _installation(entry: EasystackEntry) -> frozenset[object]:
    """The options that change what is installed, or where."""
    return frozenset(
        (name.text, value.text, *(item.text for item in value.items or ()))
        for name, value in entry.options
        if (name.text or "").startswith(_OTHER_INSTALLATION)
    )
