"""What the checksum rules do across files and changes, which one fixture cannot show."""

import json

import pytest

from ecreview.engine.checker import Checker
from ecreview.engine.discovery import discover_rules
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from ecreview.syntax.source import SourceFile
from tests.support import DEMO, completed

FIRST, SECOND = "1a" * 32, "2b" * 32


def easyconfig(version, checksum):
    return completed(f"version = '{version}'\nsources = [SOURCE_TAR_GZ]\nchecksums = [{checksum!r}]\n")


@pytest.fixture
def review(tmp_path, knowledge):
    """The messages for a file that replaces another."""

    def messages(before, after):
        path, root = str(tmp_path / DEMO), Root(str(tmp_path))
        files = Files({path: Blob(after.encode())}, previous={path: Blob(before.encode())})
        settings = Settings(profile="strict", select=("invalid-checksum",))
        checker = Checker(Selection(discover_rules(), settings), Repository([root], knowledge, files, Cache(None)))
        (file,) = checker.check([(Target(path, DEMO, settings, Tree(root, False)), SourceFile(path, after.encode()))])
        assert not file.failures
        return [diagnostic.message for diagnostic in file.diagnostics]

    return messages


def test_a_bump_that_renames_the_file_must_change_the_checksum(review):
    (message,) = review(easyconfig("0.9", FIRST), easyconfig("1.0", FIRST))
    assert "still has the checksum of version 0.9" in message
    assert not review(easyconfig("0.9", FIRST), easyconfig("1.0", SECOND))


def test_a_dropped_alternative_is_named(review):
    (message,) = review(easyconfig("1.0", (FIRST, SECOND)), easyconfig("1.0", SECOND))
    assert FIRST in message
    assert not review(easyconfig("1.0", (FIRST, SECOND)), easyconfig("1.0", (SECOND, FIRST)))


def test_of_two_versions_with_one_checksum_the_newer_is_blamed(ecreview, tmp_path):
    for version in ("1.9", "1.10"):
        (tmp_path / f"demo-{version}-GCC-13.3.0.eb").write_text(easyconfig(version, FIRST))
    result = ecreview("check", "--select", "invalid-checksum", "--format", "json")
    assert [finding["path"] for finding in json.loads(result.stdout)["findings"]] == ["demo-1.10-GCC-13.3.0.eb"]


def test_a_badly_named_patch_gets_one_remark_in_a_run(ecreview, tmp_path):
    folder = tmp_path / "d" / "demo"
    folder.mkdir(parents=True)
    (folder / DEMO).write_text(completed("patches = ['flags.patch']\n"))
    (folder / "flags.patch").write_text("Use the toolchain's flags.\n")
    for path in (folder, folder / DEMO, folder / "flags.patch"):
        result = ecreview("check", "--profile", "strict", "--select", "patch-name", "--format", "json", path)
        assert len(json.loads(result.stdout)["findings"]) == 1
