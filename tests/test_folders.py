"""Which files a path on the command line stands for."""

import json
import os

import pytest

from tests.git_repository import GitRepository
from tests.support import completed
from tests.unprivileged import run_unprivileged

FAULTY = completed("dependencies = [('CUDA', '12.6.0', '', True)]\n")
CHECK = ("check", "--select", "dummy-toolchain")


def paths_in(result):
    return sorted(one["path"] for one in json.loads(result.stdout)["findings"])


def fixed_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*.eb") if path.read_text() != FAULTY)


def repository_at(top):
    top.mkdir(exist_ok=True)
    repository = GitRepository(top)
    repository.git("init", "--quiet")
    return repository


@pytest.fixture
def site(tmp_path, tmp_path_factory):
    other, site = repository_at(tmp_path_factory.mktemp("other")), repository_at(tmp_path)
    other.commit({"a.eb": FAULTY})
    site.commit({"own/a.eb": FAULTY, "build/tracked.eb": FAULTY, "v/venv/venv-1.0.eb": FAULTY})
    site.git("-c", "protocol.file.allow=always", "submodule", "add", other.top, "submodule")
    site.git("worktree", "add", "--detach", "worktree")
    site.git("clone", other.top, "clone")
    site.write({".gitignore": "build/\nscratch/\n*.old.eb\n!kept.old.eb\n", ".git/info/exclude": "private.eb\n"})
    site.write({"env/pyvenv.cfg": "", "env/.gitignore": "*\n", "conda/conda-meta/history": ""})
    untracked = ["new.eb", "kept.old.eb", "own/a.old.eb", "private.eb", "build/a.eb", "scratch/deep/a.eb"]
    site.write(dict.fromkeys([*untracked, "env/a.eb", "conda/a.eb", "venv/a.eb"], FAULTY))
    return site


OWN = ["build/tracked.eb", "kept.old.eb", "new.eb", "own/a.eb", "v/venv/venv-1.0.eb"]


def test_a_folder_stands_for_the_projects_own_files(ecreview, site):
    assert paths_in(ecreview(*CHECK, "--format", "json")) == OWN
    assert ecreview(*CHECK, "--fix").returncode == 0
    assert fixed_in(site.top) == OWN


def test_what_is_named_is_entered(ecreview, site):
    named = ["clone", "conda", "env", "private.eb", "scratch", "submodule", "venv"]
    assert ecreview(*CHECK, "--fix", "own", *named).returncode == 0
    expected = ["clone/a.eb", "conda/a.eb", "env/a.eb", "own/a.eb", "private.eb", "scratch/deep/a.eb"]
    assert fixed_in(site.top) == [*expected, "submodule/a.eb", "venv/a.eb"]


def test_ignores_hold_from_a_subfolder_through_a_link_and_in_a_hook(ecreview, site, tmp_path_factory):
    link = tmp_path_factory.mktemp("elsewhere") / "link"
    link.symlink_to(site.top / "own")
    in_hook = {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index", "GIT_LITERAL_PATHSPECS": "1"}
    assert paths_in(ecreview(*CHECK, "--format", "json", cwd=site.top / "own", env=in_hook)) == ["a.eb"]
    assert paths_in(ecreview(*CHECK, "--format", "json", "link", cwd=link.parent)) == ["link/a.eb"]


def test_outside_git_only_environments_and_work_trees_are_passed_over(ecreview, tmp_path):
    repository_at(tmp_path / "clone")
    files = {".gitignore": "*.eb\n", "tools/pyvenv.cfg": "", "a.eb": FAULTY, "tools/a.eb": FAULTY, "clone/a.eb": FAULTY}
    GitRepository(tmp_path).write(files)
    assert ecreview(*CHECK, "--fix").returncode == 0
    assert fixed_in(tmp_path) == ["a.eb"]


def test_without_git_nothing_that_may_be_ignored_is_written(ecreview, tmp_path):
    repository_at(tmp_path).write({"a.eb": FAULTY, "sub/.gitignore": "b.eb\n", "sub/b.eb": FAULTY})
    result = ecreview(*CHECK, "--fix", env={"PATH": os.devnull})
    assert (result.returncode, fixed_in(tmp_path)) == (2, ["a.eb"])
    assert "sub/b.eb: git cannot tell whether it is ignored" in result.stderr


def test_a_link_out_of_the_folder_is_written_through_only_if_named(ecreview, tmp_path):
    GitRepository(tmp_path).write({"site/own.eb": FAULTY, "outside/a.eb": FAULTY, "outside/b.eb": FAULTY})
    (tmp_path / "site/a.eb").symlink_to("../outside/a.eb")
    (tmp_path / "site/folder").symlink_to("../outside")
    result = ecreview(*CHECK, "--fix", "site")
    assert (result.returncode, fixed_in(tmp_path)) == (2, ["site/own.eb"])
    assert f"site/a.eb: it is a link to {tmp_path}/outside/a.eb" in result.stderr
    assert ecreview(*CHECK, "--fix", "site", "site/a.eb").returncode == 0
    assert fixed_in(tmp_path) == ["outside/a.eb", "site/a.eb", "site/own.eb"]


@pytest.mark.parametrize("path", ["link/../a.eb", "link/..", "./link/./../deep/../", "{}/link/../a.eb"])
def test_two_dots_after_a_link_lead_where_the_system_says(ecreview, tmp_path, path):
    GitRepository(tmp_path).write({"a.eb": FAULTY, "far/a.eb": FAULTY, "far/deep/note": ""})
    (tmp_path / "link").symlink_to("far/deep")
    assert ecreview(*CHECK, "--fix", path.format(tmp_path)).returncode == 0
    assert fixed_in(tmp_path) == ["far/a.eb"]


def test_two_dots_after_a_link_in_options_and_settings(ecreview, tmp_path):
    site = repository_at(tmp_path)
    site.commit({"far/deep/note": "", "far/site.toml": 'baseline = "../link/../set.json"', "site.toml": "nonsense"})
    site.write({"far/a.eb": FAULTY})
    (tmp_path / "link").symlink_to("far/deep")
    ecreview(*CHECK, "--config", "link/../site.toml", "--update-baseline")
    ecreview(*CHECK, "--baseline", "link/../given.json", "--update-baseline")
    assert sorted(map(str, tmp_path.glob("**/*.json"))) == [f"{tmp_path}/far/given.json", f"{tmp_path}/far/set.json"]
    assert ecreview(*CHECK, "--base", "HEAD", "--fix", "link/../a.eb").returncode == 0
    assert fixed_in(tmp_path) == ["far/a.eb"]


def test_a_change_does_not_include_an_environment(ecreview, tmp_path):
    site = repository_at(tmp_path)
    site.commit()
    site.write({"a.eb": FAULTY, "env/pyvenv.cfg": "", "env/easybuild/easyconfigs/a.eb": FAULTY})
    assert ecreview(*CHECK, "--base", "HEAD", "--fix").returncode == 0
    assert fixed_in(tmp_path) == ["a.eb"]


@pytest.mark.parametrize(("target", "cause"), [("nowhere.eb", "nowhere.eb, which does not exist"), ("x.eb", "links")])
def test_an_easyconfig_that_leads_nowhere_fails_the_run(ecreview, tmp_path, target, cause):
    GitRepository(tmp_path).write({"sub/a.eb": FAULTY})
    for name in ("x.eb", ".#a.eb", "tool.py", "ci.yml"):
        (tmp_path / "sub" / name).symlink_to(target)
    result = ecreview(*CHECK, "--format", "json")
    (line,) = result.stderr.splitlines()
    assert (result.returncode, paths_in(result), "sub/x.eb" in line, cause in line) == (2, ["sub/a.eb"], True, True)


@pytest.mark.parametrize("mode", [0o000, 0o300, 0o600], ids=oct)
@pytest.mark.parametrize("paths", [[], ["closed"]], ids=str)
def test_a_folder_that_cannot_be_read_fails_the_run(knowledge, tmp_path, mode, paths):
    repository_at(tmp_path).write({"closed/a.eb": FAULTY})
    (tmp_path / "closed").chmod(mode)
    result = run_unprivileged(*CHECK, *paths, cwd=tmp_path)
    (tmp_path / "closed").chmod(0o700)
    assert (result.returncode, "closed/" in result.stderr, "Permission denied" in result.stderr) == (2, True, True)


def test_a_closed_folder_may_be_ignored_or_excluded(knowledge, tmp_path):
    files = {".gitignore": "one/\n", "ecreview.toml": 'exclude = ["two/*"]', "one/a.eb": FAULTY, "two/a.eb": FAULTY}
    repository_at(tmp_path).write(files)
    for name in ("one", "two"):
        (tmp_path / name).chmod(0)
    whole, named = (run_unprivileged(*CHECK, *paths, cwd=tmp_path) for paths in ([], ["one/a.eb"]))
    for name in ("one", "two"):
        (tmp_path / name).chmod(0o700)
    assert whole.returncode == 0, whole.stderr
    assert (named.returncode, named.stderr) == (2, "ecreview: one/a.eb cannot be read (Permission denied).\n")


@pytest.mark.parametrize("command", ["check", "show"])
def test_an_empty_path_is_refused(ecreview, command):
    result = ecreview(command, "")
    assert (result.returncode, result.stderr.count("\n"), "is empty" in result.stderr) == (2, 1, True)
