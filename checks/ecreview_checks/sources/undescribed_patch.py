import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, PatchFile, Repository, Severity, rule, table

_ADVICE = "Begin it with a few lines on what it changes and why, who wrote it, and any upstream issue or commit"
_HEADERS = tuple(table("downloads")["diff_headers"])
_NO_AUTHOR = "names no author. Add a line such as `Author: Your Name (Your Institute)`, as most patches have"
_CREDIT = r"(?im)\bauth|\b(by|credits?|copyright|taken|backport\w*)\b|^\W*(from|update\w*):|\w@\w"
_ORIGIN = r"/(commit|pull|merge_requests)s?/"
_NAME = r"(?m)(?:^|[(,:-])[\W_]{0,9}([^\W\d_][\w.'-]{0,30}(?: [^\W\d_][\w.'-]{0,30}){1,3}) *(?:$|[,(<|\d-])"


@rule(Severity.ERROR, when_touched=True)
def undescribed_patch(patch: PatchFile) -> Iterator[Finding]:
    """A patch starts with its diff, with no description above it.

    Whoever updates the easyconfig next has to decide whether the patch is still needed, and only its description can
    tell them. `patch` skips any text above the first header. Upstream's CI rejects a changed patch whose first line is
    the `---` header. One that starts with a blank line, `diff` or `Index:` gets past that test, and is a hint here.
    In the strict profile, so is a description that names neither an author nor the commit that it is taken from.

    Adding a description changes the patch's checksum: `invalid-checksum` then gives the new one. If an easyconfig is
    checked without a patch that it alone uses, that checksum gets a warning, or outside upstream's repository a hint.

    Bad (demo-1.0_use-cflags.patch):
        --- demo-1.0.orig/Makefile
        +++ demo-1.0/Makefile
        @@ -1 +1 @@
        -CFLAGS = -O0
        +CFLAGS ?= -O0
    Good (demo-1.0_use-cflags.patch):
        Take CFLAGS from the environment, so that the toolchain's options apply.
        Author: Your Name (Your Institute)
        --- demo-1.0.orig/Makefile
        +++ demo-1.0/Makefile
        @@ -1 +1 @@
        -CFLAGS = -O0
        +CFLAGS ?= -O0
    """
    if patch.source.content.startswith(b"--- "):
        yield Finding(patch.source.line_span(1), f"`{patch.source.name}` has no description. {_ADVICE}")


@undescribed_patch.also(Severity.HINT, notable=True)
def starts_with_another_header(patch: PatchFile) -> Iterator[Finding]:
    source = patch.source
    text = source.text.lstrip()
    if source.content.startswith(b"--- ") or not text.startswith(_HEADERS):
        return
    # A description may also stand between `diff` and `---`.
    above = ("\n" + text).partition("\n--- ")[0].split("\n")
    if all(line.startswith(_HEADERS) for line in above if line.strip()):
        line = source.line_of(len(source.text) - len(text))
        yield Finding(source.line_span(line), f"`{source.name}` has no description. {_ADVICE}")


@undescribed_patch.also(Severity.HINT)
def without_author(patch: PatchFile) -> Iterator[Finding]:
    if _lacks_author(patch.source.text):
        yield Finding(patch.source.line_span(1), f"`{patch.source.name}` {_NO_AUTHOR}")


def _lacks_author(text: str) -> bool:
    """A name is often given bare, with no word in front."""
    above, has_diff, _ = ("\n" + text).partition("\n--- ")
    description = "\n".join(line.strip() for line in above.split("\n") if not line.startswith(_HEADERS))
    if not has_diff or not description.strip() or re.search(f"{_CREDIT}|{_ORIGIN}", description):
        return False
    if re.search(r"\b([A-Z]\. ?){1,3}[A-Z][a-z]{2}", description):  # initials
        return False
    return not any(name[0].isupper() and name.split()[-1][0].isupper() for name in re.findall(_NAME, description))


@undescribed_patch.also(Severity.WARNING, notable=True, mentions=["patch"])
def listed_without_description(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for file in [one for checksums in repository.checksum_lists(easyconfig) for one in checksums.files if one.sha256]:
        name = file.download.name or ""
        if file.is_patch_checked or not name.endswith(".patch"):
            continue
        patch = repository.local_file(file.download)
        text = (patch.content or b"").decode(errors="replace") if patch else ""
        is_bare = text.startswith("--- ")
        if not (is_bare or _lacks_author(text)):
            continue
        users = repository.patch_users(file.download.location or "").get(name, ())
        if not all(map(repository.is_checked, users)):  # so it has been merged as it is
            continue
        if not is_bare:
            message = f"`{name}` {_NO_AUTHOR}. Then renew its checksum"
            yield Finding(file.checksum or file.download, message, severity=Severity.HINT, notable=False)
        else:
            message = f"`{name}` has no description, which upstream's CI wants of a new patch. {_ADVICE}"
            severity = None if repository.is_upstream else Severity.HINT
            yield Finding(file.checksum or file.download, f"{message}. Then renew its checksum", severity=severity)
