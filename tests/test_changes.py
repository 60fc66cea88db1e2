"""`--base`, against real git."""

import hashlib
import json
import os

import pytest

from tests.git_repository import PIN, GitRepository, easyconfig, path_of

RULES = "hardcoded-toolchain,dummy-toolchain,syntax-error"
PINNED = easyconfig(dependencies=[PIN])
PATCH = "Mends the build.\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"
PATCH_PATH = "easybuild/easyconfigs/d/demo/demo-1.0_build.patch"


@pytest.fixture
def repository(tmp_path):
    return GitRepository.like_upstream(tmp_path)


@pytest.fixture
def found(ecreview):
    def check(*arguments, rules=RULES, **options):
        done = ecreview("check", "--base", "develop", "--select", rules, "--format", "json", *arguments, **options)
        assert done.returncode in (0, 1), done.stderr
        return [(one["path"], one["line"], one["rule"]) for one in json.loads(done.stdout)["findings"]]

    return check


def start(repository, files):
    repository.commit(files)
    repository.branch()


def test_committed_staged_unstaged_and_untracked_files_count(repository, found):
    start(repository, {path_of("old"): easyconfig("old", dependencies=[PIN]), path_of("c"): easyconfig("c")})
    repository.commit({path_of("a"): easyconfig("a", dependencies=[PIN]), ".gitignore": "ignored*\n"})
    repository.write({path_of("b"): easyconfig("b", dependencies=[PIN])})
    repository.git("add", "--all")
    repository.write({path_of(name): easyconfig(name, dependencies=[PIN]) for name in ("c", "d é", "ignored")})
    assert [path for path, *_ in found()] == [path_of(name) for name in ("a", "b", "c", "d é")]


def test_what_the_base_did_since_is_not_the_changes(repository, found):
    start(repository, {path_of(): PINNED})
    repository.switch("develop")
    repository.commit({path_of(): easyconfig()})
    repository.switch("topic")
    assert found() == []


def test_an_old_finding_that_moved_is_not_new(repository, found):
    start(repository, {path_of(): PINNED})
    repository.write({path_of(): f"# A comment\n\n{PINNED}"})
    assert found() == []


def test_of_two_equal_findings_the_added_one_is_reported_and_fixed(repository, found, ecreview):
    start(repository, {path_of(): PINNED})
    added = "builddependencies = [%s]"
    repository.write({path_of(): easyconfig(dependencies=[PIN], extra=added % PIN)})
    assert found() == [(path_of(), 11, "hardcoded-toolchain")]
    done = ecreview("check", "--base", "develop", "--select", RULES, "--fix", "--unsafe-fixes")
    assert done.returncode == 0, done.stdout
    assert (repository.top / path_of()).read_text() == easyconfig(dependencies=[PIN], extra=added % "('zlib', '1.3.1')")


def test_what_upstream_rejects_in_any_changed_file_counts_though_old(repository, found):
    faulty = easyconfig(extra="parallel = 1")
    start(repository, {path_of(): faulty, path_of("other"): faulty})
    repository.write({path_of(): f"# A comment\n{faulty}"})
    assert found(rules="deprecated-parameter") == [(path_of(), 12, "deprecated-parameter")]


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_bump_keeps_old_findings_old_though_they_name_the_new_version(repository, found, is_committed):
    def bumped(version, *dependencies):
        return easyconfig(version=version, dependencies=dependencies, extra=f"sources = ['demo-v{version}.zip']")

    rules = f"{RULES},hardcoded-version"
    start(repository, {path_of(): bumped("1.0", PIN)})
    files = {path_of(): None, path_of(version="1.1"): bumped("1.1", PIN, "('binutils', '2.42', '', SYSTEM)")}
    repository.commit(files) if is_committed else repository.write(files)
    state = repository.git("status", "--porcelain"), repository.git("count-objects")
    assert found("--profile", "strict", rules=rules) == [(path_of(version="1.1"), 15, "hardcoded-toolchain")]
    assert (repository.git("status", "--porcelain"), repository.git("count-objects")) == state


@pytest.mark.parametrize("checksum", ["{'demo-1.0.tar.gz': '%s'}", "'%s'"])
def test_a_bump_that_breaks_an_untouched_checksum_is_reported(repository, found, checksum):
    extra = f"sources = [SOURCE_TAR_GZ]\nchecksums = [{checksum % hashlib.sha256().hexdigest()[::-1]}]"
    start(repository, {path_of(): easyconfig(extra=extra)})
    repository.commit({path_of(): None, path_of(version="1.1"): easyconfig(version="1.1", extra=extra)})
    assert found(rules="invalid-checksum") == [(path_of(version="1.1"), 12, "invalid-checksum")]


@pytest.mark.parametrize("new_path", [None, "easybuild/easyconfigs/__archive__/l/lib/lib-1.0-GCC-13.3.0.eb"])
def test_a_deleted_easyconfig_reports_what_needed_it(repository, found, new_path):
    user = easyconfig(dependencies=["('lib', '1.0')", "('long-gone', '1')", PIN])
    start(repository, {path_of("lib"): easyconfig("lib"), path_of(): user})
    repository.commit({path_of("lib"): None, **({new_path: easyconfig("lib")} if new_path else {})})
    assert found(rules=f"{RULES},unresolved-dependency") == [(path_of(), 12, "unresolved-dependency")]


@pytest.mark.parametrize(("content", "rule"), [(None, "missing-patch"), (f"{PATCH}\n", "invalid-checksum")])
def test_a_deleted_or_changed_patch_checks_its_users_but_not_their_old_faults(repository, found, content, rule):
    checksums = f"checksums = ['{hashlib.sha256(PATCH.encode()).hexdigest()}']\nparallel = 1"
    own = easyconfig(dependencies=[PIN], extra=f"patches = ['%(name)s-%(version)s_build.patch']\n{checksums}")
    borrowed = f"patches = [{{'name': 'demo-%(version)s_build.patch', 'alt_location': 'demo'}}]\n{checksums}"
    start(repository, {PATCH_PATH: PATCH, path_of(): own, path_of("other"): easyconfig("other", extra=borrowed)})
    repository.write({PATCH_PATH: content})
    findings = found(rules=f"{RULES},missing-patch,invalid-checksum,deprecated-parameter")
    assert [(path, rule) for path, _, rule in findings] == [(path_of(), rule), (path_of("other"), rule)]


def test_hook_files_count_and_other_python_does_not(repository, found):
    hook = "def parse_hook(ec, *args, **kwargs):\n    pass\n\n\ndef %s_hook(self, *args, **kwargs):\n    pass\n"
    start(repository, {"hooks.py": hook % "pre_build", "old_hooks.py": hook % "pre_biuld"})
    repository.write({"hooks.py": hook % "pre_biuld", "script.py": "print 'old'\n", "settings.yml": "a: [\n"})
    assert found(rules="syntax-error,unknown-hook") == [("hooks.py", 5, "unknown-hook")]


def test_paths_narrow_it_and_are_shown_from_the_current_folder(repository, found):
    start(repository, {})
    repository.write({path_of(name): easyconfig(name, dependencies=[PIN]) for name in ("a", "b")})
    folder = repository.top / "easybuild/easyconfigs/a"
    assert [path for path, *_ in found(cwd=folder)] == ["../b/b/b-1.0-GCC-13.3.0.eb", "a/a-1.0-GCC-13.3.0.eb"]
    assert [path for path, *_ in found(".", cwd=folder)] == ["a/a-1.0-GCC-13.3.0.eb"]


def test_excluded_files_and_links_are_not_read(repository, found, tmp_path_factory):
    start(repository, {"ecreview.toml": "exclude = ['a']\n"})
    outside = tmp_path_factory.mktemp("outside") / "private"
    outside.write_text("not an easyconfig")
    repository.write({path_of("a"): "broken ("})
    os.symlink(outside, repository.top / "link.eb")
    assert found() == []


def test_wrong_use_ends_in_advice(repository, ecreview, tmp_path_factory):
    def complaint(ref, **options):
        done = ecreview("check", f"--base={ref}", **options)
        assert done.returncode == 2 and "Traceback" not in done.stderr
        return done.stderr

    assert "needs a git work tree" in complaint("develop", cwd=tmp_path_factory.mktemp("plain"))
    assert "fetch it first" in complaint("--output=x")
    repository.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert "`origin/main`" in complaint("main")
    repository.git("checkout", "--orphan", "alone")
    repository.commit({"file": ""})
    assert "no commit in common" in complaint("develop")


def test_an_ordinary_check_imports_none_of_this(repository, ecreview):
    repository.write({path_of(): PINNED})
    done = ecreview("check", "--select", RULES, path_of(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "ecreview.engine" in done.stderr
    costly = ("httpx", "unidiff", "ecreview.changes", "ecreview.github", "ecreview.archives")
    assert [name for name in costly if name in done.stderr] == []
