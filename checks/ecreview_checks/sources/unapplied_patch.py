from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Download,
    Easyconfig,
    Finding,
    Repository,
    Severity,
    patches_in,
    rule,
    sources_in,
    table,
)

_DIFF_NAME = re.compile(r"\.(patch|diff?)(\.(gz|bz2|xz|txt))?$", re.IGNORECASE)
_HEADERS = tuple(header.encode() for header in table("downloads")["diff_headers"][:2])


@rule(Severity.WARNING, site=True, mentions=["patch", ".dif"])
def unapplied_patch(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A diff is only copied among the sources, and nothing applies it.

    In `patches`, a name with a folder is applied there only if it ends in `.patch`. Any other file, such as `fix.diff`
    or `fix.patch.gz`, is copied to that folder, and so is one that has `copy`. The build then goes on unpatched,
    without a word. A diff in `sources` is not applied either.

    A file that a command or an option names is fine, and so is one that is copied to a folder of patches: some builds
    apply those themselves.

    Bad:
        patches = [('demo-1.0_fix-linking.diff', 'src')]
    Good:
        patches = [('demo-1.0_fix-linking.patch', 'src')]
    """
    for download in patches_in(easyconfig):
        name, folder = download.filename or "", _copied_to(download)
        if folder is None or re.search(r"(?i)patch|diff", folder) or not _is_diff(download, repository):
            continue
        advice = "Give it a name that ends in `.patch`"
        if name.endswith(tuple(easyconfig.knowledge.patch_endings)):
            advice = "To apply it there, write a dict with `name` and `sourcepath`"
        if not _is_named_elsewhere(easyconfig, name):
            yield Finding(download, f"EasyBuild copies `{name}` to `{folder}`, and does not apply it. {advice}")
    for download in sources_in(easyconfig):
        name, easyblock = download.filename or "", download.section.easyblock
        may_be_applied = download.value.get("extract_cmd") or not (easyblock and easyblock.is_generic)
        if _DIFF_NAME.search(name) and not may_be_applied and not _is_named_elsewhere(easyconfig, name):
            yield Finding(download, f"EasyBuild does not apply `{name}` as a source. List it in `patches`")


def _copied_to(download: Download) -> str | None:
    items = download.value.items
    if len(items) == 2 and not (download.name or "").endswith(".patch"):
        return items[1].text
    return copy.text if (copy := download.value.get("copy")) else None


def _is_diff(download: Download, repository: Repository) -> bool:
    if _DIFF_NAME.search(download.name or ""):
        return True
    file = repository.local_file(download)
    lines = (file.content or b"").split(b"\n", 40)[:40] if file else []
    return any(line.startswith(_HEADERS) for line in lines) and any(line.startswith(b"@@ -") for line in lines)


def _is_named_elsewhere(easyconfig: Easyconfig, name: str) -> bool:
    """A pattern such as `*.diff` names it too."""
    lists = ("patches", "postinstallpatches", "sources", "checksums", "exts_list", "components")
    texts = (one.setting.section.fill(one.text) for one in easyconfig.strings if one.setting.name not in lists)
    return any(name in text or re.search(r"\*[\w.-]*\.(patch|dif)", text) for text in texts)
