"""The manifest's hooks, run by real pre-commit from real git. tests/test_installation.py also installs them."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.git_repository import IDENTITY, PIN, GitRepository, easyconfig, path_of
from tests.support import ECREVIEW, PROJECT

RULES = "unresolved-dependency,hardcoded-toolchain,invalid-checksum,missing-checksum,missing-patch,unused-variable"
DEMO, LIB = path_of(), path_of("lib")
USER = easyconfig(dependencies=["('lib', '1.0')"])
PINNED = easyconfig(dependencies=[PIN])
WITH_LIB = {LIB: easyconfig("lib"), DEMO: USER}
UNRESOLVED = [(DEMO, "unresolved-dependency")]
PIN_FOUND = [(DEMO, "hardcoded-toolchain")]

PATCH = "Mends the build.\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"
PATCH_PATH, JSON_PATH = (f"{os.path.dirname(DEMO)}/{name}" for name in ("demo-1.0_build.patch", "checksums.json"))
PATCHED = {
    DEMO: easyconfig(extra="patches = ['demo-1.0_build.patch']"),
    PATCH_PATH: PATCH,
    JSON_PATH: json.dumps({"demo-1.0_build.patch": hashlib.sha256(PATCH.encode()).hexdigest()}),
}


@pytest.fixture(scope="module")
def hooks(tmp_path_factory):
    """A repository with the manifest, beside pre-commit's store."""
    repository = GitRepository(tmp_path_factory.mktemp("hooks") / "manifest")
    repository.top.mkdir()
    shutil.copy(PROJECT / ".pre-commit-hooks.yaml", repository.top)
    repository.git("init", "--quiet")
    repository.commit()
    return repository


class Site(GitRepository):
    def configure(self, hooks, *entries, **whole):
        self.hooks = hooks
        self.environment = {
            **os.environ,
            **IDENTITY,
            "PATH": os.pathsep.join([os.path.dirname(ECREVIEW), os.environ["PATH"]]),
            "PRE_COMMIT_HOME": str(hooks.top.with_name("store")),
        }
        installed = {"language": "system", "additional_dependencies": []}
        listed = [{"id": "ecreview", **installed, "args": ["--select", RULES], **one} for one in entries]
        source = {"repo": str(hooks.top), "rev": hooks.git("rev-parse", "HEAD"), "hooks": listed}
        self.write({".pre-commit-config.yaml": json.dumps({"repos": [source], **whole})})

    def start(self, files, /, *entries, **whole):
        self.configure(self.hooks, *entries or [{}], **whole)
        self.commit(files)
        self.branch()

    def stage(self, files):
        self.write(files)
        self.git("add", "--", *files)

    def run(self, *command, cwd=None):
        done = subprocess.run(command, cwd=cwd or self.top, env=self.environment, capture_output=True, text=True)
        self.output = done.stdout + done.stderr
        found = re.findall(r"^(\S+):\d+:\d+: \w+\[([\w-]+)\]", self.output, re.MULTILINE)
        assert bool(done.returncode) == bool(found or "files were modified" in self.output), self.output
        return found

    def pre_commit(self, *arguments, **options):
        return self.run(sys.executable, "-m", "pre_commit", *arguments, **options)

    def hooked(self, *arguments, hook="pre-commit", **options):
        """The findings of one git command, for which alone the hook is installed."""
        self.pre_commit("install", "--hook-type", hook)
        found = self.run("git", *arguments, **options)
        assert re.search(r"ecreview.*\.(Passed|Failed)", self.output), self.output
        (self.top / ".git" / "hooks" / hook).unlink()
        return found

    def try_commit(self, *arguments, **options):
        return self.hooked("commit", "--message", "Change", *arguments, **options)

    def found_by_base(self):
        self.git("commit", "--allow-empty", "--message", "Change")
        return self.run(ECREVIEW, "check", "--base", "develop", "--select", RULES)


@pytest.fixture
def site(tmp_path, hooks, knowledge):
    site = Site.like_upstream(tmp_path)
    site.hooks = hooks
    return site


@pytest.mark.parametrize(
    ("before", "change", "expected"),
    [
        (PATCHED, {PATCH_PATH: f"{PATCH}\n"}, [(DEMO, "invalid-checksum")]),
        (PATCHED, {JSON_PATH: json.dumps({"demo-1.0_build.patch": "0a" * 32})}, [(DEMO, "invalid-checksum")]),
        (PATCHED, {JSON_PATH: None}, [(DEMO, "missing-checksum")]),
        (PATCHED, {PATCH_PATH: None, f"{PATCH_PATH}.patch": PATCH}, [(DEMO, "missing-patch")]),
        (WITH_LIB, {LIB: None}, UNRESOLVED),
        (WITH_LIB, {LIB: None, path_of("lib", "1.1"): easyconfig("lib", "1.1")}, UNRESOLVED),
        (WITH_LIB, {LIB: None, DEMO: None}, []),
        ({}, {DEMO: PINNED}, PIN_FOUND),
        ({DEMO: PINNED}, {DEMO: f"# An old finding stays old.\n{PINNED}"}, []),
        ({DEMO: PINNED}, {"script.py": "print 'old'\n", "settings.yml": "a: [\n", "README": ""}, []),
    ],
)
def test_the_hook_judges_the_commit_as_base_does(site, before, change, expected):
    site.start(before)
    site.stage(change)
    assert site.try_commit() == expected
    assert site.found_by_base() == expected


@pytest.mark.parametrize("how", ["untracked", "ignored", "intent to add", "removed from the index"])
def test_a_dependency_must_be_in_the_commit(site, how):
    site.start({".gitignore": "lib*\n"} if how == "ignored" else WITH_LIB if how.startswith("removed") else {})
    site.write(WITH_LIB)
    site.git("add", DEMO)
    if how == "intent to add":
        site.git("add", "--intent-to-add", LIB)
    if how.startswith("removed"):
        site.git("rm", "--cached", LIB)
    assert site.try_commit() == UNRESOLVED


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_partly_staged_file_is_not_fixed_but_the_others_are(site, is_linked, tmp_path_factory):
    site.start({}, {"id": "ecreview-fix"}, {})
    work = GitRepository(tmp_path_factory.mktemp("linked") if is_linked else site.top)
    if is_linked:
        site.git("worktree", "add", work.top)
    staged = "local_class = 'tools'\n\n" + easyconfig()
    whole = staged.replace("moduleclass = 'tools'", "moduleclass = local_class")
    work.write({DEMO: staged, LIB: easyconfig("lib", extra="local_unused = 1")})
    work.git("add", "--all")
    work.write({DEMO: whole})
    assert site.try_commit(cwd=work.top) == [(DEMO, "unused-variable")] * 2
    assert f"{DEMO} is not fixed" in site.output
    assert [(work.top / name).read_text() for name in (DEMO, LIB)] == [whole, easyconfig("lib")]

    work.git("checkout", DEMO)
    work.git("add", LIB)
    assert site.try_commit(cwd=work.top) == []
    assert (work.top / DEMO).read_text() == easyconfig()


def test_commit_all_commit_of_a_path_and_amend(site):
    site.start(WITH_LIB)
    site.write({LIB: None, DEMO: easyconfig()})
    assert site.try_commit(LIB) == UNRESOLVED
    site.write({DEMO: PINNED})
    assert site.try_commit("--all") == PIN_FOUND
    site.git("checkout", DEMO)
    site.git("add", LIB)
    assert site.try_commit("--amend") == UNRESOLVED
    site.write({DEMO: easyconfig()})
    assert site.try_commit("--amend", "--all") == []


def test_a_first_commit_is_reviewed_with_its_own_settings(site):
    site.git("checkout", "--orphan", "first")
    site.configure(site.hooks, {"args": []})
    site.git("rm", "-rf", "easybuild", "test")
    site.write({DEMO: PINNED, LIB: PINNED, "ecreview.toml": "select = ['hardcoded-toolchain']\nexclude = ['lib']\n"})
    site.git("add", "--all")
    assert site.try_commit() == PIN_FOUND


@pytest.mark.parametrize("has_conflict", [False, True])
def test_a_merge_answers_only_for_what_neither_side_had(site, has_conflict):
    site.start({LIB: easyconfig("lib")})
    site.commit({LIB: None, "notes": "ours"})
    site.switch("develop")
    site.commit({DEMO: USER, path_of("other"): easyconfig("other", dependencies=[PIN, "('gone', '1')"])})
    site.commit({"notes": "theirs"} if has_conflict else {})
    site.switch("topic")
    if has_conflict:
        with pytest.raises(subprocess.CalledProcessError):
            site.git("merge", "develop")
        site.stage({"notes": "both"})
        assert site.try_commit() == UNRESOLVED
    else:
        assert site.hooked("merge", "--no-edit", "develop", hook="pre-merge-commit") == UNRESOLVED


def test_named_files_are_checked_whole_and_nothing_else(site):
    site.start({DEMO: PINNED, LIB: easyconfig("lib"), path_of("other"): USER}, {"files": "/demo/|/other/"})
    site.stage({DEMO: f"# Staged\n{PINNED}", LIB: None})
    other = [(path_of("other"), "unresolved-dependency")]
    assert site.pre_commit("run") == other
    assert site.pre_commit("run", "--files", DEMO) == PIN_FOUND
    assert site.pre_commit("run", "--files", ".pre-commit-config.yaml") == []
    assert site.pre_commit("run", "-va") == PIN_FOUND + other


def test_a_range_and_a_push_are_judged_by_their_commits(site, tmp_path_factory):
    site.start({**WITH_LIB, path_of("old"): easyconfig("old", dependencies=[PIN])})
    site.commit({path_of("new"): easyconfig("new", dependencies=[PIN])})
    site.commit({LIB: None, path_of("old"): "# Edited\n" + easyconfig("old", dependencies=[PIN])})
    expected = [*UNRESOLVED, (path_of("new"), "hardcoded-toolchain")]
    site.stage({LIB: easyconfig("lib")})
    assert site.pre_commit("run", "--from-ref", "develop", "--to-ref", "HEAD") == expected

    site.git("reset", "--hard")
    site.switch("develop")
    remote = tmp_path_factory.mktemp("remote")
    site.git("init", "--bare", remote)
    site.git("remote", "add", "origin", remote)
    site.git("push", "origin", "develop")
    assert site.hooked("push", "origin", "topic", hook="pre-push") == expected


@pytest.mark.parametrize(
    ("entries", "whole", "names"),
    [
        ([{"exclude": "/demo/"}], {}, ["other"]),
        ([{}], {"files": "/demo/"}, ["demo"]),
        ([{"files": "/other/"}, {"args": ["--select", RULES, "-j1"], "files": "/demo/"}], {}, ["other", "demo"]),
    ],
)
def test_files_and_exclude_also_cover_what_the_commit_leaves_alone(site, entries, whole, names):
    site.start({**WITH_LIB, path_of("other"): USER}, *entries, **whole)
    site.stage({LIB: None, path_of("new"): "local_unused = 1\n" + easyconfig("new")} if whole else {LIB: None})
    assert site.try_commit() == [(path_of(name), "unresolved-dependency") for name in names]


@pytest.mark.parametrize(
    "entry", [{"pass_filenames": False}, {"args": ["--select", RULES, os.path.dirname(DEMO)]}], ids=["none", "folder"]
)
def test_a_hook_that_is_set_to_check_a_folder_does(site, entry):
    site.start({DEMO: PINNED}, entry)
    site.stage({"README": ""})
    assert PIN_FOUND[0] in site.try_commit()


def test_base_among_the_arguments(site):
    site.start({}, {"args": ["--select", RULES, "--base", "develop"]})
    site.commit({DEMO: PINNED})
    site.stage({DEMO: f"# Edited\n{PINNED}"})
    assert site.try_commit() == PIN_FOUND


def test_another_runner_is_understood_by_the_files_that_it_names(site):
    site.start({**WITH_LIB, path_of("old"): PINNED})
    site.stage({LIB: None})
    command = (ECREVIEW, "check", "--pre-commit", "--select", RULES)
    assert site.run(*command) == UNRESOLVED
    assert site.run(*command, path_of("old")) == [(path_of("old"), "hardcoded-toolchain")]


def test_a_commit_too_large_for_one_call_has_each_file_reported_once(site):
    site.start({})
    names = [f"easybuild/easyconfigs/{'/'.join(['d' * 250] * 12)}/{number}.eb" for number in range(10, 60)]
    site.stage(dict.fromkeys(names, PINNED))
    assert site.try_commit() == [(name, "hardcoded-toolchain") for name in names]
    assert site.output.count("Checked") > 1
