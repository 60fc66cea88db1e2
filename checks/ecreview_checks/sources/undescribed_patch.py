from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, PatchFile, Repository, Severity, rule, table

_ADVICE = "Begin it with a few lines on what it changes and why, who wrote it, and any upstream issue or commit"
_HEADERS = tuple(table("downloads")["diff_headers"])


@rule(Severity.ERROR, when_touched=True)
def undescribed_patch(patch: PatchFile) -> Iterator[Finding]:
    """A patch starts with its diff, with no description above it.

    Whoever updates the easyconfig next has to decide whether the patch is still needed, and only its description can
    tell them. `patch` skips any text above the first header. Upstream's CI rejects a changed patch whose first line is
    the `---` header. One that starts with a blank line, `diff` or `Index:` gets past that test, and is a hint here.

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


@undescribed_patch.also(Severity.WARNING, notable=True, mentions=["patch"])
def listed_without_description(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    for file in (file for checksums in repository.checksum_lists(easyconfig) for file in checksums.files):
        name = file.download.name or ""
        patch = repository.local_file(file.download) if file.sha256 and name.endswith(".patch") else None
        if not patch or not (patch.content or b"").startswith(b"--- ") or file.is_patch_checked:
            continue
        users = repository.patch_users(file.download.location or "").get(name, ())
        if all(map(repository.is_checked, users)):  # or else it has been merged as it is
            message = f"`{name}` has no description, which upstream's CI wants of a new patch. {_ADVICE}"
            severity = None if repository.is_upstream else Severity.HINT
            yield Finding(file.checksum or file.download, f"{message}. Then renew its checksum", severity=severity)
