"""Whether a patch applies: GNU patch's verdict, in the folder and at the level that EasyBuild takes."""

import random
import shutil
import subprocess
import tarfile

import pytest

from tests.git_repository import GitRepository
from tests.gnu_patch import by_ecreview, by_gnu_patch, random_case
from tests.site_with_sources import SOURCE, diff_of, only, zip_of
from tests.test_archive_reading import header

NEEDS_PATCH = pytest.mark.skipif(not shutil.which("patch"), reason="GNU patch is not installed")
RENAME = "diff --git a/{0} b/{1}\nsimilarity index 100%\nrename from {0}\nrename to {1}\n"
TREE = {"demo-1.0/Makefile": "old\n", "demo-1.0/src/main.c": "old\n"}


@NEEDS_PATCH
def test_random_patches_give_what_gnu_patch_gives(tmp_path):
    applied = 0
    for seed in range(500):
        files, patch = random_case(random.Random(seed))
        theirs = by_gnu_patch(tmp_path / str(seed), files, patch, 1)
        assert by_ecreview(files, patch, 1) == theirs, seed
        applied += theirs is not None
    assert 150 < applied < 350


@NEEDS_PATCH
@pytest.mark.parametrize(
    "change",
    [
        {"a.txt": None, "moved/a.txt": "".join(f"{number}\n" for number in range(30))},
        {"a.txt": None, "b.txt": "".join(f"{number}\n" for number in range(31))},
        {"a.txt": None},
        {"empty": None, "also empty": ""},
        {"empty": "now\n", "new/deep/file": "x"},
        {"with space.txt": "new\n"},
        {"picture": b"\0\1\2"},
    ],
    ids=["rename", "rename and edit", "delete", "empty files", "create", "space", "binary"],
)
def test_gits_patches_give_what_gnu_patch_gives_once_and_twice(tmp_path, change):
    files = {"a.txt": "".join(f"{number}\n" for number in range(30)).encode(), "empty": b"", "with space.txt": b"old\n"}
    repository = GitRepository(tmp_path)
    repository.git("init", "--quiet")
    repository.commit(files)
    repository.commit({name.replace("also ", "also-"): content for name, content in change.items()})
    patch = subprocess.run(["git", "format-patch", "-1", "--stdout"], cwd=tmp_path, capture_output=True).stdout
    once = by_gnu_patch(tmp_path / "once", files, patch, 1)
    assert by_ecreview(files, patch, 1) == once
    if once:
        assert by_ecreview(once, patch, 1) == by_gnu_patch(tmp_path / "twice", once, patch, 1)


@pytest.mark.parametrize(
    ("entry", "path", "fault"),
    [
        ("'fix.patch'", "src/main.c", None),
        ("'fix.patch'", "demo-1.0/src/main.c", None),
        ("'fix.patch'", "main.c", "cannot guess its level"),
        ("('fix.patch', 'src')", "main.c", None),
        ("('fix.patch', 'demo-%(version)s/src')", "main.c", None),
        ("('fix.patch', 'lib')", "main.c", "no folder"),
        ("('fix.patch', 1)", "src/main.c", None),
        ("('fix.patch', 2)", "src/main.c", "level 1 finds it"),
        ("{'name': 'fix.patch', 'sourcepath': '..', 'level': 1}", "demo-1.0/Makefile", None),
        ("{'name': 'fix.patch', 'opts': '--directory src'}", "main.c", None),
    ],
)
def test_the_folder_and_the_level_are_easybuilds(site, entry, path, fault):
    site.put("demo-1.0.tar.gz", TREE)
    site.put_beside("fix.patch", diff_of(path, "old", "new"))
    findings = site.check(f"{SOURCE}patches = [{entry}]\nstart_dir = 'src'\n")
    assert only(findings, fault) if fault else findings == []


def test_patches_build_on_each_other_on_copies_and_on_later_sources(site):
    site.put("demo-1.0.zip", zip_of(TREE))
    site.put("more.tar.gz", {"demo-1.0/extra.c": "old\n"})
    site.put_beside("config.h", "old\n")
    site.put_beside("first.patch", diff_of("Makefile", "old", "mid") + diff_of("extra.c", "old", "new"))
    site.put_beside("second.patch", diff_of("Makefile", "mid", "new") + diff_of("src/config.h", "old", "new"))
    sources = "sources = [SOURCE_ZIP, 'more.tar.gz']\n"
    assert site.check(f"{sources}patches = [('config.h', 'src'), 'first.patch', 'second.patch']\n") == []
    assert only(
        site.check(f"{sources}patches = [('config.h', 'src'), 'second.patch', 'first.patch']\n"),
        "`second.patch`",
        "hunk 1 of `Makefile`",
    )


def test_an_extension_has_its_own_folder_and_a_component_its_start_dir(site):
    site.put("part-2.tar.gz", {"part-2/lib/part.pm": "other\n", "part-2/README": ""})
    site.put("demo-1.0.tar.gz", TREE)
    site.put_beside("part.patch", diff_of("lib/part.pm", "old", "new"))
    site.put_beside("main.patch", diff_of("main.c", "old", "new"))
    code = """easyblock = 'Bundle'
default_easyblock = 'ConfigureMake'
components = [('demo', '1.0', {'sources': [SOURCE_TAR_GZ], 'start_dir': 'demo-1.0/src', 'patches': ['main.patch']})]
exts_defaultclass = 'PerlModule'
exts_list = [('part', '2', {'patches': ['part.patch'], 'start_dir': 'lib'})]
"""
    assert only(site.check(code), "`part.patch` does not apply to part 2: hunk 1 of `lib/part.pm` fails")
    assert "cannot guess" in site.check(code.replace("demo-1.0/src", "demo-1.0"))[0]


@pytest.mark.parametrize(
    "code",
    [
        "sources = [SOURCE_TAR_GZ, 'absent.tar.gz']\n",
        f"{SOURCE}unpack_options = '--exclude Makefile'\n",
        f"{SOURCE}easyblock = 'Binary'\n",
        f"{SOURCE}easyblock = 'EB_Boost'\n",
        f"{SOURCE}easyblock = 'EB_unheard_of'\n",
        f"{SOURCE}skipsteps = ['patch']\n",
        f"{SOURCE}patches = ['absent.patch', 'fix.patch']\n",
    ],
)
def test_nothing_is_said_of_an_unknown_tree(site, code):
    site.put("demo-1.0.tar.gz", TREE)
    site.put_beside("fix.patch", diff_of("Makefile", "other", "new"))
    assert only(site.check(f"patches = ['fix.patch']\n{SOURCE}unpack_options = '--strip-components=1'\n"), "hunk 1")
    assert site.check(f"patches = ['fix.patch']\n{code}") == []


def test_no_link_is_followed(site):
    site.put("secret/main.c", "other\n", site.top)
    link = header("demo-1.0/src", 0, tarfile.SYMTYPE, str(site.top / "secret"))
    site.put("demo-1.0.tar", header("demo-1.0/Makefile") + link + bytes(1024))
    site.put_beside("fix.patch", diff_of("src/main.c", "old", "new"))
    assert site.check("sources = ['demo-1.0.tar']\npatches = ['fix.patch']\n") == []


@pytest.mark.parametrize(
    ("patch", "words", "is_dropped"),
    [
        (diff_of("Makefile", "older", "old") + diff_of("src/main.c", "older", "old"), "is applied already", True),
        (
            diff_of("Makefile", "older", "old") + diff_of("src/main.c", "old", "new"),
            "hunk 1 of `Makefile` is applied",
            False,
        ),
        ("--- /dev/null\n+++ b/Makefile\n@@ -0,0 +1 @@\n+old\n", "is applied already", True),
        ("--- /dev/null\n+++ b/Makefile\n@@ -0,0 +1 @@\n+other\n", "exists already", False),
        ("--- a/Makefile\n+++ b/Makefile\n@@ -1 +0,0 @@\n-gone\n", "Makefile", False),
        (
            "diff --git a/Makefile b/Makefile\nold mode 100644\nnew mode 100755\n"
            + diff_of("Makefile", "older", "old"),
            "hunk 1",
            False,
        ),
        (diff_of("Makefile", "older", "old") + RENAME.format("src/main.c", "src/new.c"), "hunk 1", False),
        (diff_of("Makefile", "older", "old") + RENAME.format("src/old.c", "src/main.c"), "by its turn", True),
        ("", "holds no diff", False),
        (diff_of("Makefile", "old", "new").encode("utf-16"), "holds no diff", False),
        (diff_of("dos.txt", "old", "new"), "Windows line ends", False),
        (diff_of("Makefile", "old", "new").replace("+new", "new"), "malformed at line 6", False),
    ],
)
def test_only_a_patch_that_is_wholly_applied_is_dropped(site, patch, words, is_dropped):
    source = site.put("demo-1.0.tar.gz", {**TREE, "demo-1.0/dos.txt": "old\r\n"})
    code = f"{SOURCE}patches = ['fix.patch']\nchecksums = ['{source}', '{site.put_beside('fix.patch', patch)}']\n"
    assert only(site.check(code), words)
    fixed = site.fixed(code)
    assert (f"{SOURCE}checksums = ['{source}']\n" in fixed) if is_dropped else fixed is None
