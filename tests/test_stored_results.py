"""A run that takes stored results gives what a fresh one does, and redoes only what a change concerns."""

import ast
import hashlib
import os
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from contextlib import closing

import pytest

from benchmarks.edits import TreeEditor
from ecreview.engine import workspace
from ecreview.engine.checker import Checker
from ecreview.engine.scouting import Scout
from ecreview.storage import files
from ecreview.storage.cache import Cache
from tests.git_repository import GitRepository, easyconfig, path_of
from tests.support import LARGE_RUN, RELEASE

SOFTWARE = ("SAMtools", "HTSlib", "BCFtools", "GSL", "bzip2", "XZ", "cURL", "zlib", "ncurses", "BEDTools", "BamTools")
TOOLCHAINS = ("GCC", "GCCcore", "binutils", "foss")


@pytest.fixture(autouse=True)
def any_run_is_stored(monkeypatch):
    monkeypatch.setattr(workspace, "FEWEST_FILES", 1)
    # Or a file that was just written would be checked again whatever it read, which would hide a missed change.
    monkeypatch.setattr(files, "_SETTLING_NANOSECONDS", 0)


@pytest.fixture
def cache(tmp_path):
    return Cache(str(tmp_path / "cache"))


@pytest.fixture
def checked(monkeypatch):
    """The software of the files that are checked, since this was last emptied."""
    names, check = [], Checker.check

    def spy(self, batch, **options):
        names.extend(source.name.partition("-")[0] for _, source in batch)
        return check(self, batch, **options)

    monkeypatch.setattr(Checker, "check", spy)
    return names


@pytest.mark.parametrize(("top", "seed"), [("site", 0), ("easybuild/easyconfigs", 1)])
def test_random_edits_renames_and_deletions(tmp_path, cache, knowledge, top, seed):
    tree = tmp_path / "tree" / top
    for name in (*SOFTWARE, *TOOLCHAINS):
        folder = f"{name[0].lower()}/{name}"
        (tree / folder).mkdir(parents=True)
        for pattern in ("*-13.[23].0.eb", "*-2024a.eb", "binutils-2.42.eb", "bzip2*.patch"):
            for path in (RELEASE / folder).glob(pattern):
                shutil.copy(path, tree / folder)
    GitRepository(tmp_path / "tree").write({"test/easyconfigs/easyconfigs.py": ""})
    editor = TreeEditor(tree, random.Random(seed), {"profile": "strict", "installed_easyconfigs": False})
    for _ in range(14):
        steps = [editor.edit() for _ in range(editor.random.choice([1, 1, 3]))]
        assert editor.outcome(cache) == editor.outcome(Cache(None)), steps


def test_only_what_rests_on_a_change_is_redone(tmp_path, cache, knowledge, checked):
    repository = GitRepository.like_upstream(tmp_path / "tree")
    needing = ["('library', '1.0')"]
    repository.commit(
        {path_of(name): easyconfig(name, "1.0", needing * (name == "user")) for name in ("library", "user")}
    )
    editor = TreeEditor(repository.top, None, {})

    def redone_after(changes):
        repository.write(changes)
        checked.clear()
        outcome = editor.outcome(cache)
        names = sorted(checked)
        assert outcome == editor.outcome(Cache(None))
        return names

    assert len(redone_after({})) > 10
    assert redone_after({}) == []
    assert redone_after({path_of("library"): "# A remark.\n" + easyconfig("library")}) == ["library"]
    assert redone_after({path_of("library"): easyconfig("library", "1.0", ["('absent', '1')"])}) == ["library", "user"]
    assert redone_after({path_of("library"): easyconfig("library")}) == ["library", "user"]
    # A file that lacks a dependency has looked at all names, for a near one.
    assert not {"library", "user"}.intersection(redone_after({path_of("unrelated"): easyconfig("unrelated")}))
    repository.commit()
    assert redone_after({"README": "Text."}) == []
    assert "user" in redone_after({path_of("library"): None})


def test_a_link_that_is_turned_to_a_file_with_the_same_size_and_times(tmp_path, cache, knowledge, monkeypatch):
    site, real_stat = GitRepository(tmp_path / "site"), os.stat
    listed = f"patches = ['fix.patch']\nchecksums = ['{hashlib.sha256(b'a').hexdigest()}']"
    site.write({"demo.eb": easyconfig(extra=listed), "a": "a", "b": "b"})
    times = dict.fromkeys(("st_mtime_ns", "st_ctime_ns"), 1)  # as git gives to the files that it writes in one tick
    monkeypatch.setattr(os, "stat", lambda *given, **more: os.stat_result(tuple(real_stat(*given, **more)), times))
    editor = TreeEditor(site.top, None, {"select": ("invalid-checksum",), "installed_easyconfigs": False})
    for name, count in (("a", 0), ("b", 1)):
        (site.top / "fix.patch").unlink(missing_ok=True)
        (site.top / "fix.patch").symlink_to(name)
        assert len(editor.outcome(cache).diagnostics) == count


def test_many_runs_leave_an_entry_of_bounded_size(tmp_path, cache, knowledge):
    site = GitRepository(tmp_path / "site")
    site.write({f"p{number}.eb": easyconfig(f"p{number}") for number in range(45)})
    editor = TreeEditor(site.top, None, {"select": ("missing-patch",), "installed_easyconfigs": False})
    for number in range(45):
        site.write({f"p{number}.eb": easyconfig(f"p{number}", extra="patches = ['absent.patch']")})
        assert len(editor.outcome(cache).diagnostics) == number + 1
    assert len([name for name in os.listdir(cache.folder) if name.startswith("results-")]) == 1


def test_a_cold_run_parses_each_file_once(tmp_path, cache, knowledge, monkeypatch):
    site, parsed, parse = GitRepository(tmp_path / "site"), Counter(), ast.parse
    names = [f"p{number}" for number in range(2 * LARGE_RUN)]
    texts = {path_of(name): easyconfig(name, "1.0", [f"('{other}', '1.0')"]) for name, other in zip(names, names[1:])}
    site.write(texts)
    monkeypatch.setattr(ast, "parse", lambda text, *rest, **more: parsed.update([text]) or parse(text, *rest, **more))
    assert TreeEditor(site.top, None, {"installed_easyconfigs": False}).outcome(cache).file_count == len(texts)
    assert {parsed[text] for text in texts.values()} == {1}


def test_a_scout_changes_no_result(ecreview, tmp_path):
    for path in random.Random(1).sample(sorted(RELEASE.glob("?/*/*-GCCcore-13.3.0.eb")), 12):
        (tmp_path / path.name).write_bytes(path.read_bytes().replace(b"\nhomepage =", b"\nparallel=1 \nhomepage ="))
    alone, scouted = (ecreview("check", "--profile", "strict", "--format", "json", "-j", jobs) for jobs in (1, 2))
    assert (alone.stdout, alone.stderr) == (scouted.stdout, scouted.stderr) and "code-style" in alone.stdout


def test_what_a_dead_scout_has_not_cleared_is_still_done():
    def is_idle(task):
        if task == 12:
            os.kill(os.getpid(), signal.SIGKILL)
        return task % 2 == 0

    scout = Scout(range(20), is_idle)
    scout.send()
    os.waitpid(scout._process, 0)
    assert list(scout.remaining()) == [*range(14), 15, 17, 19]


def test_a_scout_that_is_stopped_clears_its_temporary_files(tmp_path):
    reading, writing = os.pipe()

    def is_idle(task):
        with tempfile.TemporaryDirectory(dir=tmp_path):
            os.write(writing, b".")
            time.sleep(600)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    with closing(Scout(range(20), is_idle)) as scout:
        scout.send()
        signal.signal(signal.SIGINT, before)
        os.read(reading, 1)
        assert list(scout.remaining()) == list(range(20))
    os.waitpid(scout._process, 0)
    assert not list(tmp_path.iterdir())
