"""`--fix` and `--update-baseline` change a file's content and nothing else, or leave it alone."""

import os
import signal
import struct
import subprocess
import sys

import pytest

from tests.support import completed
from tests.unprivileged import run_unprivileged

FAULTY = completed("dependencies = [('CUDA', '12.6.0', '', True)]\n")
CHECK = ("check", "--select", "dummy-toolchain")
NEEDS_ROOT = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
# As Linux stores it: the owner and user 1234 may write, the group and others have no access.
ACCESS_LIST = struct.pack("<I" + "HHi" * 5, 2, 1, 6, -1, 2, 6, 1234, 4, 0, -1, 16, 6, -1, 32, 0, -1)


class Written:
    """A file, and the arguments that rewrite it."""

    def __init__(self, path, *arguments):
        self.path, self.arguments, self.content = path, [*CHECK, *arguments], path.read_text()

    def facts(self):
        status = self.path.stat()
        attributes = {name: os.getxattr(self.path, name) for name in os.listxattr(self.path)}
        return status.st_mode, status.st_uid, status.st_gid, status.st_nlink, attributes

    def assert_left_alone(self, result, reason, content=None):
        assert (result.returncode, reason in result.stderr) == (2, True), result.stderr
        assert self.path.read_text() == (content or self.content)
        assert not list(self.path.parent.glob(".*"))

    def run_after(self, code):
        """The real command, in a process that runs this code first."""
        program = f"import ctypes, os, signal\npath = {str(self.path)!r}\n{code}\n"
        command = [sys.executable, "-c", program + "from ecreview.cli.main import main\nmain()", *self.arguments]
        return subprocess.run([*command], cwd=self.path.parent, capture_output=True, text=True)


@pytest.fixture(params=["fix", "baseline"])
def file(request, tmp_path, knowledge):
    (tmp_path / "a.eb").write_text(FAULTY)
    if request.param == "fix":
        return Written(tmp_path / "a.eb", "--fix")
    (tmp_path / "old.json").write_text('{"version": 1, "files": {}}')
    return Written(tmp_path / "old.json", "--baseline", "old.json", "--update-baseline")


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        pytest.skip(f"this file system takes no {name}: {error.strerror}")


def with_attributes(path):
    set_attribute(path, "system.posix_acl_access", ACCESS_LIST)
    set_attribute(path, "user.origin", b"cluster")


def in_a_folder_with_defaults(path):
    path.chmod(0o640)
    set_attribute(path.parent, "system.posix_acl_default", ACCESS_LIST)


def given_away(path):
    os.chown(path, 1234, 2345)
    path.chmod(0o6770)


@pytest.mark.parametrize(
    "prepare", [with_attributes, in_a_folder_with_defaults, pytest.param(given_away, marks=NEEDS_ROOT)]
)
def test_permissions_owner_and_attributes_are_kept(ecreview, file, prepare):
    prepare(file.path)
    before = file.facts()
    assert ecreview(*file.arguments).returncode == 0
    assert (file.facts(), file.path.read_text() != file.content) == (before, True)
    assert not list(file.path.parent.glob(".*"))


@NEEDS_ROOT
@pytest.mark.parametrize(("owner", "reason"), [((1234, 0), "another user"), ((0, 2345), "a group that you are not in")])
def test_an_owner_that_cannot_be_kept_is_the_reason(file, owner, reason):
    os.chown(file.path, *owner)
    file.path.chmod(0o666)
    file.assert_left_alone(run_unprivileged(*file.arguments, cwd=file.path.parent), reason)


@NEEDS_ROOT
def test_an_attribute_that_cannot_be_kept_is_the_reason(file):
    set_attribute(file.path, "security.label", b"secret")
    file.assert_left_alone(run_unprivileged(*file.arguments, cwd=file.path.parent), "security.label")


def test_hard_links_stay_one_file(ecreview, file):
    os.link(file.path, file.path.with_name("copy"))
    file.assert_left_alone(ecreview(*file.arguments), "hard links")
    assert file.path.samefile(file.path.with_name("copy"))


def test_a_read_only_file_is_left_alone(file):
    file.path.chmod(0o444)
    file.assert_left_alone(run_unprivileged(*file.arguments, cwd=file.path.parent), "read-only")


@NEEDS_ROOT
def test_root_writes_a_read_only_file_and_it_stays_so(ecreview, file):
    file.path.chmod(0o444)
    assert ecreview(*file.arguments).returncode == 0
    assert (file.path.stat().st_mode & 0o777, file.path.read_text() != file.content) == (0o444, True)


def test_the_mode_is_never_widened(ecreview, tmp_path):
    modes = {0o700: 0o600, 0o750: 0o640, 0o755: 0o644, 0o555: 0o444, 0o654: 0o644, 0o600: 0o600, 0o444: 0o444}
    for mode in modes:
        (tmp_path / f"{mode}.eb").write_text(FAULTY)
        (tmp_path / f"{mode}.eb").chmod(mode)
    ecreview("check", "--profile", "strict", "--select", "file-mode", "--fix", "--unsafe-fixes")
    assert {mode: (tmp_path / f"{mode}.eb").stat().st_mode & 0o777 for mode in modes} == modes


def test_a_new_baseline_follows_the_umask(ecreview, tmp_path):
    (tmp_path / "a.eb").write_text(FAULTY)
    assert ecreview(*CHECK, "--baseline", "new.json", "--update-baseline", umask=0o027).returncode == 0
    assert (tmp_path / "new.json").stat().st_mode & 0o777 == 0o640


IN_PLACE = "def save():\n    with open(path, 'w') as stream:\n        stream.write('mine')\n"
BY_RENAMING = (
    "def save():\n    with open('new', 'w') as stream:\n        stream.write('mine')\n    os.rename('new', path)\n"
)
WHILE_SYNCING = "os.fsync = lambda _: save()"
JUST_BEFORE_THE_SWAP = """
library, swap = ctypes.CDLL(None), ctypes.CDLL(None).renameat2
library.renameat2 = lambda *arguments: save() or swap(*arguments)
ctypes.CDLL = lambda _: library
"""
WHERE_NAMES_CANNOT_BE_SWAPPED = "ctypes.CDLL = lambda _: None\n"
JUST_AFTER_LINKING = "link = os.link\nos.link = lambda *names: link(*names) or save()"


@pytest.mark.parametrize(
    "code",
    [
        IN_PLACE + WHILE_SYNCING,
        BY_RENAMING + JUST_BEFORE_THE_SWAP,
        IN_PLACE + WHERE_NAMES_CANNOT_BE_SWAPPED + JUST_AFTER_LINKING,
    ],
    ids=["early", "late", "late-on-nfs"],
)
def test_an_edit_saved_meanwhile_stays(file, code):
    file.assert_left_alone(file.run_after(code), "edited meanwhile", "mine")


def test_a_file_is_written_where_names_cannot_be_swapped(file):
    assert file.run_after(WHERE_NAMES_CANNOT_BE_SWAPPED).returncode == 0
    assert (file.path.read_text() != file.content, list(file.path.parent.glob(".*"))) == (True, [])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
@pytest.mark.parametrize("moment", [WHILE_SYNCING, JUST_BEFORE_THE_SWAP], ids=["early", "late"])
def test_a_signal_leaves_a_whole_file_and_no_other(file, number, moment):
    code = f"signal.signal({number:d}, signal.SIG_DFL)\nsave = lambda: os.kill(os.getpid(), {number:d})\n{moment}"
    result = file.run_after(code)
    assert (result.returncode, result.stderr, list(file.path.parent.glob(".*"))) == (-number, "", [])
    if moment == WHILE_SYNCING:
        assert file.path.read_text() == file.content
    else:
        assert file.path.read_text().endswith(("'tools'\n", "\n}}\n", "SYSTEM)]\n"))


def test_a_hangup_under_nohup_stops_nothing(file):
    code = "signal.signal(signal.SIGHUP, signal.SIG_IGN)\nos.fsync = lambda _: os.kill(os.getpid(), signal.SIGHUP)"
    assert (file.run_after(code).returncode, file.path.read_text() != file.content) == (0, True)
