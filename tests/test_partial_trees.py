"""Repositories whose files lie behind links, or are not checked out."""

import json
import shutil

import pytest

from tests.git_repository import GitRepository, easyconfig, path_of

EASYCONFIGS = "easybuild/easyconfigs"
DEMO = easyconfig(dependencies=["('inner', '1.0')", "('absent', '1.0')"])
ONLY_THE_REAL_FAULT = ["There is no easyconfig for `absent 1.0` with GCC/13.3.0"]


@pytest.fixture
def upstream(tmp_path):
    repository = GitRepository.like_upstream(tmp_path / "upstream")
    repository.commit({path_of(): DEMO, path_of("inner"): easyconfig("inner", dependencies=["('zlib', '1.3.1')"])})
    return repository


@pytest.fixture
def unresolved(ecreview):
    def run(*paths, cwd):
        result = ecreview("check", "--select", "unresolved-dependency", "--format", "json", *paths, cwd=cwd)
        assert result.returncode in (0, 1), result.stderr
        return [one["message"].partition(". ")[0] for one in json.loads(result.stdout)["findings"]]

    return run


@pytest.mark.parametrize("linked", ["i", "i/inner", "d/demo"])
def test_dependencies_are_found_through_links(unresolved, upstream, tmp_path, linked):
    folder = upstream.top / EASYCONFIGS / linked
    folder.rename(tmp_path / "moved")
    folder.symlink_to(tmp_path / "moved")
    for name, target in {"up": "..", "again": ".", "back": upstream.top, "top": "/"}.items():
        (folder / name).symlink_to(target)
    assert unresolved(path_of(), cwd=upstream.top) == ONLY_THE_REAL_FAULT


def test_a_link_into_a_repository_is_checked_as_part_of_it(unresolved, upstream, tmp_path):
    (tmp_path / "link").symlink_to((upstream.top / path_of()).parent)
    for path in ("link", "link/demo-1.0-GCC-13.3.0.eb"):
        assert unresolved(path, cwd=tmp_path) == ONLY_THE_REAL_FAULT


def test_a_folder_shared_by_two_sites_sees_both(unresolved, tmp_path):
    one, two = GitRepository(tmp_path / "one"), GitRepository(tmp_path / "two")
    one.write({"inner-1.0-GCC-13.3.0.eb": easyconfig("inner")})
    two.write({"shared/demo.eb": DEMO, "absent-1.0-GCC-13.3.0.eb": easyconfig("absent")})
    for site in (one, two):
        site.git("init", "--quiet")
    (one.top / "shared").symlink_to(two.top / "shared")
    assert unresolved("shared", cwd=one.top) == []


@pytest.mark.parametrize("option", ["--no-sparse-index", "--sparse-index"])
def test_a_sparse_checkout_resolves_as_the_whole_one(unresolved, upstream, option):
    upstream.git("sparse-checkout", "set", "--cone", option, f"{EASYCONFIGS}/d/demo")
    assert not (upstream.top / path_of("inner")).exists()
    assert unresolved(cwd=upstream.top) == ONLY_THE_REAL_FAULT


def test_a_sparse_checkout_follows_changes_to_what_it_leaves_out(unresolved, upstream):
    upstream.branch()
    upstream.commit({path_of("inner"): easyconfig("inner", dependencies=["('lost', '1.0')"])})
    upstream.git("worktree", "add", "../second", "develop")
    second = GitRepository(upstream.top.parent / "second")
    second.git("sparse-checkout", "set", "--cone", f"{EASYCONFIGS}/d/demo")
    assert unresolved(cwd=second.top) == ONLY_THE_REAL_FAULT
    second.git("merge", "--ff-only", "topic")
    assert "needs `lost 1.0`" in unresolved(cwd=second.top)[0]


def test_a_change_in_a_sparse_checkout_resolves_and_deletes_nothing(unresolved, upstream):
    upstream.git("sparse-checkout", "set", "--cone", f"{EASYCONFIGS}/d/demo")
    upstream.write({path_of(version="2.0"): DEMO.replace("version = '1.0'", "version = '2.0'")})
    assert unresolved("--base", "HEAD", cwd=upstream.top) == ONLY_THE_REAL_FAULT


def test_a_link_that_a_change_brings_is_not_followed(unresolved, upstream, tmp_path):
    GitRepository(tmp_path).write({"private/absent-1.0-GCC-13.3.0.eb": easyconfig("absent")})
    (upstream.top / EASYCONFIGS / "link").symlink_to(tmp_path / "private")
    upstream.write({path_of(): f"# Touched.\n{DEMO}"})
    assert unresolved(path_of(), cwd=upstream.top) == []
    assert unresolved("--base", "HEAD", cwd=upstream.top) == ONLY_THE_REAL_FAULT


def test_a_partial_clone_fetches_nothing_and_says_what_it_lacks(ecreview, upstream, tmp_path):
    upstream.git("config", "uploadpack.allowFilter", "true")
    upstream.git("clone", "--filter=blob:none", "--sparse", upstream.top.as_uri(), tmp_path / "clone")
    clone = GitRepository(tmp_path / "clone")
    clone.git("sparse-checkout", "set", f"{EASYCONFIGS}/d/demo")
    objects = clone.git("count-objects", "-v")
    result = ecreview("check", "--select", "unresolved-dependency", cwd=clone.top)
    assert ("`inner" in result.stdout, ONLY_THE_REAL_FAULT[0] in result.stdout) == (False, True)
    assert clone.git("count-objects", "-v") == objects
    assert "partial clone" in result.stderr


def accepted_files(ecreview, top):
    result = ecreview("check", "--select", "dummy-toolchain", "--baseline", "old.json", "--update-baseline", cwd=top)
    assert result.returncode == 0, result.stderr
    return sorted(json.loads((top / "old.json").read_text())["files"])


def test_an_update_drops_only_the_entries_of_files_that_are_gone(ecreview, tmp_path):
    site, names = GitRepository(tmp_path), ["gone/a.eb", "here/a.eb", "linked/a.eb", "module/a.eb", "sparse/a.eb"]
    site.write(dict.fromkeys(names, easyconfig(dependencies=["('CUDA', '12.6.0', '', True)"])))
    site.git("init", "--quiet")
    assert accepted_files(ecreview, tmp_path) == names

    for name in ("gone/a.eb", "module/a.eb"):
        (tmp_path / name).unlink()
    shutil.rmtree(tmp_path / "linked")
    (tmp_path / "linked").symlink_to("not-mounted")
    site.git("update-index", "--add", "--cacheinfo", f"160000,{site.commit()},module")
    site.git("sparse-checkout", "set", "--cone", "here")
    assert not (tmp_path / "sparse").exists()
    assert accepted_files(ecreview, tmp_path) == names[1:]
