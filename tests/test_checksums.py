"""What the repository knows of checksums, and what the rules do across files and changes."""

import hashlib
import json

import pytest

from ecreview.api import downloads_of
from ecreview.engine.checker import Checker
from ecreview.engine.discovery import discover_rules
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.repository.checksum_lists import checksum_list
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from ecreview.syntax.source import SourceFile
from tests.support import DEMO, completed, easyconfig_of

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


PATCH = b"Use the toolchain's flags.\n"
OF_PATCH = hashlib.sha256(PATCH).hexdigest()


@pytest.fixture
def tree(tmp_path, knowledge):
    """Writes files below d/demo, and gives the repository and the easyconfig of version 1.0."""

    def write(code, others=()):
        for name, content in {DEMO: completed(code), "fix.patch": PATCH.decode(), **dict(others)}.items():
            path = tmp_path / "d" / "demo" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
        repository = Repository([Root(str(tmp_path))], knowledge, Files(), Cache(None), is_upstream=True)
        return repository, repository.load(repository.entry(DEMO))

    return write


def test_digests_come_from_the_entry_or_else_from_the_json_file(tree):
    stored = json.dumps({"a.tgz": SECOND, "b.tgz": SECOND, "c.tgz": [FIRST, SECOND]})
    code = f"sources = ['a.tgz', 'b.tgz', 'c.tgz', 'd.tgz']\nchecksums = ['{FIRST}', None]\n"
    repository, file = tree(code, {"checksums.json": stored})
    assert [*map(repository.digests_of, downloads_of(file))] == [[FIRST], [SECOND], [FIRST, SECOND], []]


def test_a_patch_lies_beside_the_file_or_at_its_other_location(tree, tmp_path):
    code = "patches = ['fix.patch', {'name': 'far.patch', 'alt_location': 'other'}, 'far.patch', '../../../out']\n"
    repository, file = tree(code, {"../../o/other/far.patch": "Far.\n"})
    near, far, misplaced, outside = map(repository.local_file, downloads_of(file))
    assert near.sha256 == OF_PATCH
    assert far.path == str(tmp_path / "o" / "other" / "far.patch")
    assert (misplaced, outside) == (None, None)


def test_entries_are_matched_by_key_and_content_before_position(tree):
    code = "sources = ['a.tgz', 'b.tgz', 'c.tgz']\npatches = ['fix.patch']\n"
    repository, file = tree(f"{code}checksums = ['{OF_PATCH}', {{'c.tgz': '{FIRST}'}}, '{SECOND}']\n")
    checksums = checksum_list(repository, file)
    assert [one.position for one in checksums.files] == [2, None, 1, 0]
    assert not checksums.is_in_order
    assert checksums.add(dict.fromkeys(downloads_of(file), FIRST)) == []


def test_the_ci_keeps_no_place_for_an_absent_source_but_eb_does(tree):
    options = f"'nosource': True, 'patches': ['fix.patch'], 'checksums': ['{OF_PATCH}']"
    repository, file = tree(f"exts_list = [('aa', '1', {{{options}}})]\n")
    (patch,) = checksum_list(repository, file.extensions[0]).files
    assert patch.position == 0
    assert patch.download.checksum is None


def test_the_ci_counts_data_sources_that_eb_does_not_fetch(tree):
    repository, file = tree("sources = ['a.tgz']\ndata_sources = ['b.tgz']\npatches = ['fix.patch']\n")
    assert [one.download.name for one in checksum_list(repository, file).files] == ["a.tgz", "b.tgz", "fix.patch"]
    assert [one.name for one in downloads_of(file)] == ["a.tgz", "fix.patch"]


KEYED = {"aa-1.tar.gz": FIRST}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("sources = ['aa-1.tar.gz']\n", [FIRST]),
        ("sources = ['aa-1.tar.gz']\nchecksums = []\n", [FIRST]),
        (f"sources = ['b', 'aa-1.tar.gz']\nchecksums = ['{SECOND}']\n", [SECOND, FIRST]),
        (f"sources = ['aa-1.tar.gz', 'b']\nchecksums = [\n    {{'b': '{SECOND}'}},\n]\n", [KEYED, {"b": SECOND}]),
        (f"sources = ['aa-1.tar.gz', '{'long' * 15}']\n", [KEYED, {"long" * 15: FIRST}]),
        ("exts_list = [\n    ('aa', '1'),\n]\n", [FIRST]),
        ("exts_list = [\n    ('aa', '1', {}),\n]\n", [FIRST]),
        ("exts_list = [\n    ('aa', '1', {\n        'modulename': 'a',\n    }),\n]\n", [FIRST]),
    ],
)
def test_an_entry_is_added_in_the_form_of_the_others(tree, knowledge, code, expected):
    repository, file = tree(code)
    section = file.sections[-1]
    text = file.source.edited(checksum_list(repository, section).add(dict.fromkeys(downloads_of(section), FIRST))).text
    assert easyconfig_of(text, knowledge).sections[-1].get("checksums").plain == expected
    assert max(map(len, text.splitlines())) <= 120


def sibling(version, code):
    return f"demo-{version}-GCC-13.3.0.eb", completed(f"version = '{version}'\n{code}")


def test_a_shared_digest_is_traced_to_the_nearest_version_first(tree):
    code = f"sources = [SOURCE_TAR_GZ]\nchecksums = ['{FIRST}']\n"
    alternatives = f"sources = [SOURCE_TAR_GZ]\nchecksums = [('{FIRST}', '{SECOND}')]\n"
    repository, file = tree(code, [sibling("0.1", code), sibling("0.8", code), sibling("0.9", alternatives)])
    shared = list(repository.shared_digests(file))
    assert [one.other.name for one in shared] == ["demo-0.8.tar.gz", "demo-0.1.tar.gz"]
    assert not any(one.may_be_one_file for one in shared)
