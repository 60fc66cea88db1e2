"""A site's tree and a source path, checked in this process."""

import hashlib
import io
import shutil
import zipfile

from ecreview.engine.discovery import discover_rules
from ecreview.engine.prefetch import fetch_for
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.sourcing import Sourcing
from ecreview.engine.targets import find_targets
from ecreview.engine.workspace import Workspace
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from tests.gnu_patch import tar_of
from tests.support import DEMO, FIXTURES, completed

RULES = (
    *("checksum-mismatch", "unreadable-archive", "unreachable-source"),
    *("patch-does-not-apply", "missing-build-backend", "unmet-requirement"),
)
SOURCE = "sources = [SOURCE_TAR_GZ]\n"
PYTHON = "dependencies = [('Python', '3.12.3')]\n"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def zip_of(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def diff_of(path, old, new):
    return f"What it is for.\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


class Site:
    def __init__(self, top, knowledge):
        self.top, self.sources, self.knowledge = top, top / "sources", knowledge
        self.root, self.cache = top / "easyconfigs", Cache(str(top / "cache"))
        self.path = self.root / "d" / "demo" / DEMO
        shutil.copytree(FIXTURES / "repository", self.root)
        self.path.parent.mkdir(parents=True)
        self.sources.mkdir()
        (top / "ecreview.toml").write_text("installed-easyconfigs = false\n")

    def put(self, name, content, folder=None):
        """A dict is packed. Returns the checksum."""
        content = tar_of(content) if isinstance(content, dict) else content
        content = content.encode() if isinstance(content, str) else content
        path = (folder or self.sources) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return sha256(content)

    def put_beside(self, name, content):
        return self.put(name, content, self.path.parent)

    def add(self, name, version, code="", easyblock="PythonBundle"):
        text = completed(f"easyblock = '{easyblock}'\nname = '{name}'\nversion = '{version}'\n{code}")
        self.put(f"{name[0].lower()}/{name}/{name}-{version}-GCC-13.3.0.eb", text, self.root)

    def _open(self, code, rules, before, fetching):
        self.path.write_text(completed(code))
        previous = None if before is None else {str(self.path): Blob((before and completed(before)).encode())}
        overrides = {"select": tuple(rules), "source_path": (str(self.sources),)}
        known = discover_rules(Cache.of_user())
        targets = find_targets([str(self.path)], SettingsFinder(known, overrides))
        self.sourcing = Sourcing(self.cache, fetching)
        workspace = Workspace(known, self.knowledge, self.cache, Files(previous=previous), sourcing=self.sourcing)
        fetch_for(workspace, targets, targets)
        return workspace, targets

    def check(self, code, rules=RULES, before=None, fetching=None):
        """The findings, as `severity[rule] message`. An empty `before` means that a change adds the file."""
        workspace, targets = self._open(code, rules, before, fetching)
        self.outcome = workspace.check(targets)
        assert self.outcome.failures == []
        return [f"{one.severity.value}[{one.rule}] {one.message}" for one in self.outcome.diagnostics]

    def fixed(self, code, rules=(*RULES, "missing-checksum", "invalid-checksum"), before=None):
        """None if no fix is made."""
        workspace, targets = self._open(code, rules, before, None)
        fixed = workspace.fix(targets, {targets[0].shown}, unsafe=True)
        assert fixed.failures == []
        return fixed.changes[0].after.content.decode() if fixed.changes else None


def only(findings, *words):
    assert len(findings) == 1, findings
    assert [word for word in words if word not in findings[0]] == [], findings[0]
    return True
