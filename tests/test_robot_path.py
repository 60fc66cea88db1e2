"""What ecreview can find is what the site's `eb` can."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest

from tests.git_repository import GitRepository, easyconfig, path_of
from tests.support import LARGE_RUN, NEEDS_LMOD, RELEASE, eb_command

RELEASED_PATCH = min(RELEASE.glob("b/binutils/*.patch")).name
RULES = "unresolved-dependency,missing-patch"


def tiny(name, *needs, version="1", extra=""):
    return (
        f"easyblock = 'Bundle'\nname = '{name}'\nversion = '{version}'\nhomepage = 'https://example.org'\n"
        f"description = 'A stand-in.'\ntoolchain = SYSTEM\n{extra}\n"
        f"dependencies = {[one if isinstance(one, tuple) else (one, '1') for one in needs]}\n"
    )


def laid_out(folder, name, *needs):
    return {f"{folder}/{name[0]}/{name}/{name}-1.eb": tiny(name, *needs)}


def released_leaf():
    """The name and version of an easyconfig of the release that needs no other."""
    paths = (path for path in sorted(RELEASE.glob("a/*/*.eb")) if path.name.count("-") == 1)
    texts = ((path, path.read_text()) for path in paths)
    leaves = (path for path, text in texts if "toolchain = SYSTEM" in text and "dependencies" not in text)
    return tuple(next(leaves).stem.split("-"))


RELEASED = released_leaf()


@pytest.fixture
def check(ecreview, tmp_path):
    def run(*arguments, cwd=tmp_path, **variables):
        variables = {f"EASYBUILD_{name.upper()}": str(value) for name, value in variables.items() if value is not None}
        result = ecreview("check", "--select", RULES, "--format", "json", *arguments, cwd=cwd, env=variables)
        assert result.returncode < 2, result.stderr
        result.findings = json.loads(result.stdout)["findings"]
        messages = "\n".join(one["message"] for one in result.findings)
        result.missing = set(re.findall(r"(?:no easyconfig for|needs) `(\S+) ", messages))
        return result

    return run


def run_eb(folder, *arguments, **variables):
    command, environment = eb_command(*arguments, f"--prefix={folder}/prefix", f"--tmpdir={folder}/prefix")
    environment.update({f"EASYBUILD_{name.upper()}": value for name, value in variables.items() if value is not None})
    environment["XDG_CONFIG_HOME"] = environment["XDG_CONFIG_DIRS"] = str(folder / "prefix")
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def missing_for_eb(folder, *arguments, **variables):
    result = run_eb(folder, "--dry-run", *arguments, **variables)
    listed = re.search(r"Missing dependencies: (.*) \(no easyconfig", result.stdout + result.stderr)
    assert bool(listed) == bool(result.returncode), result.stdout + result.stderr
    return {one.partition("/")[0] for one in listed[1].split(", ")} if listed else set()


@pytest.fixture
def stacks(tmp_path, monkeypatch):
    """Two stacks beside a site. Both have `shared`, which needs something else in each."""
    GitRepository(tmp_path).write(
        {
            "site/top-1.eb": tiny("top", "ina", "inb", "here", "homely", "shared", RELEASED),
            **laid_out("A", "ina"),
            **laid_out("B", "inb"),
            **laid_out("A", "shared", "lacking_for_a"),
            **laid_out("B", "shared", "lacking_for_b"),
            **laid_out(".", "here"),
            **laid_out("home/stack", "homely"),
        }
    )
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path


@NEEDS_LMOD
@pytest.mark.parametrize(
    "form",
    [
        None,
        "",
        "{A}",
        "{A}:{B}",
        "{B}:{A}",
        "{A}:",
        ":{A}",
        "{A}::{B}",
        ":",
        "{A}::{B}:",
        "A:site/../B",
        "~/stack",
        "{A}:%(DEFAULT_ROBOT_PATHS)s",
        "{A}/nowhere:{B}",
    ],
)
def test_what_is_missing_agrees_with_eb(check, stacks, form):
    paths = form and form.format(A=stacks / "A", B=stacks / "B")
    expected = missing_for_eb(stacks, "site/top-1.eb", "--robot", robot_paths=paths)
    assert check("site/top-1.eb", robot_paths=paths).missing == expected
    assert (RELEASED[0] in expected) == ("" not in (form or "").split(":"))


@NEEDS_LMOD
@pytest.mark.parametrize(("robot", "paths"), [("B", None), ("B", "A"), ("A:", "B")])
def test_the_folders_of_the_robot_variable_come_first(check, stacks, robot, paths):
    """On its command line, `--robot` would take that variable's place."""
    expected = missing_for_eb(stacks, "site/top-1.eb", robot=robot, robot_paths=paths)
    assert check("site/top-1.eb", robot=robot, robot_paths=paths).missing == expected
    assert f"lacking_for_{robot[0].lower()}" in expected


@pytest.mark.parametrize(("form", "said"), [("~/stack", "expand `~`"), ("%(DEFAULT_ROBOT_PATHS)s", "empty element")])
def test_what_eb_takes_literally_gets_a_note(check, stacks, form, said):
    assert check("site", robot_paths=form).stderr.count(said) == 1
    assert check("site", robot_paths="nowhere:").stderr == ""


def test_more_folders_take_the_place_of_the_variable(check, stacks):
    both = {"here", "homely", "lacking_for_b"}
    assert check("site", "--robot-paths", "B", robot_paths="A").missing == {*both, "ina"}
    assert check("site", "--robot-paths", "B").missing == {*both, "ina"}


@pytest.mark.parametrize("paths", [None, ":", RELEASE])
def test_the_setting_rules_the_release_out_wherever_it_is_named(check, tmp_path, paths):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/top-1.eb").write_text(tiny("top", RELEASED))
    assert check("site", robot_paths=paths).missing == set()
    (tmp_path / "ecreview.toml").write_text(f"installed-easyconfigs = false\nrobot-paths = ['{RELEASE}']\n")
    assert check("site", robot_paths=paths).missing == {RELEASED[0]}


def test_the_setting_must_be_true_or_false(ecreview, tmp_path):
    (tmp_path / "ecreview.toml").write_text("installed-easyconfigs = 'false'\n")
    (tmp_path / "top-1.eb").write_text(tiny("top"))
    result = ecreview("check")
    assert (result.returncode, "must be true or false" in result.stderr) == (2, True)


@pytest.fixture
def overlays(tmp_path):
    """A common folder, and one for each machine."""
    site = GitRepository(tmp_path / "site")
    site.write(
        {
            **laid_out("common", "top", "base", "fast", "slow", "shared"),
            **laid_out("common", "base"),
            **laid_out("common", "shared", "lacking_for_common"),
            **laid_out("machines/one", "shared"),
            **laid_out("machines/one", "fast"),
            **laid_out("machines/two", "slow", "base", "helper"),
            **laid_out("machines/two", "helper"),
        }
    )
    site.git("init", "--quiet")
    site.commit()
    return site


@NEEDS_LMOD
@pytest.mark.parametrize("paths", ["machines/one:common", "common:machines/one"])
def test_a_robot_path_inside_the_tree_hides_the_rest_of_it(check, overlays, paths):
    top = "common/t/top/top-1.eb"
    expected = missing_for_eb(overlays.top, top, "--robot", robot_paths=paths)
    assert check(top, cwd=overlays.top, robot_paths=paths).missing == expected
    assert expected == ({"slow"} if paths.startswith("machines") else {"slow", "lacking_for_common"})


@pytest.mark.parametrize("through", ["site", "link"])
def test_files_off_the_path_are_seen_only_by_each_other(check, overlays, tmp_path, through):
    (tmp_path / "link").symlink_to(overlays.top)
    result = check(cwd=overlays.top, robot_paths=f"{tmp_path}/{through}/machines/one:{tmp_path}/{through}/common")
    assert result.missing == {"slow", "lacking_for_common"}
    assert [os.path.basename(one["path"]) for one in result.findings] == ["shared-1.eb", "top-1.eb"]


@pytest.mark.parametrize("paths", ["../production", "nowhere", "clone", "venv/easyconfigs"])
def test_the_tree_counts_whole_if_the_robot_path_names_no_part_of_it(check, overlays, paths):
    overlays.write({"clone/.git/HEAD": "", "venv/easyconfigs/README": "", "../production/README": ""})
    assert check("common/t/top/top-1.eb", cwd=overlays.top, robot_paths=paths).missing == {"lacking_for_common"}


@pytest.mark.parametrize("through", ["site", "link"])
def test_a_change_may_not_delete_what_only_another_machine_has(check, overlays, tmp_path, through):
    (tmp_path / "link").symlink_to(overlays.top)
    overlays.commit(laid_out("machines/two", "base"))
    overlays.git("rm", "--cached", "common/b/base/base-1.eb")
    assert check("--staged", cwd=overlays.top, robot_paths=f"{tmp_path}/{through}/common").missing == {"base"}


def test_an_ignored_stack_on_the_robot_path_counts_for_a_commit(check, overlays):
    overlays.commit({".gitignore": "built\n", **laid_out("built", "old")})
    overlays.write(laid_out("common", "new", "old"))
    overlays.git("add", "common")
    assert check("--staged", cwd=overlays.top, robot_paths="common:built").findings == []
    assert check("--staged", cwd=overlays.top, robot_paths="common").missing == {"old"}


@pytest.fixture
def patched(tmp_path):
    """Its patch is a copy of one in the release, and has just been deleted."""
    site = GitRepository(tmp_path / "site")
    site.write({"b/binutils/binutils-1.eb": tiny("binutils", extra=f"patches = ['{RELEASED_PATCH}']")})
    shutil.copy(RELEASE / "b/binutils" / RELEASED_PATCH, site.top / "b/binutils")
    site.git("init", "--quiet")
    site.commit()
    site.write({f"b/binutils/{RELEASED_PATCH}": None})
    return site


@pytest.mark.parametrize("scope", [(), ("--base", "HEAD")])
def test_a_deleted_patch_is_reported_when_the_release_is_off_the_path(check, patched, scope):
    assert check(*scope, "--profile", "site", cwd=patched.top, robot_paths=".:").findings == []
    result = check(*scope, "--profile", "site", cwd=patched.top, robot_paths=".")
    assert (result.returncode, [one["severity"] for one in result.findings]) == (1, ["warning"])
    assert "falls back on the copy in the installed" in result.findings[0]["message"]
    patched.write({"../ecreview.toml": "installed-easyconfigs = false\n"})
    [finding] = check(*scope, "--profile", "site", cwd=patched.top).findings
    assert (finding["severity"], "upstream" in finding["message"]) == ("error", False)


def test_a_patch_that_the_release_lacks_too_may_have_been_archived(check, tmp_path):
    (tmp_path / "top-1.eb").write_text(tiny("top", extra="patches = ['lost.patch']"))
    [finding] = check(robot_paths=".").findings
    assert (finding["severity"], "upstream may have archived it" in finding["message"]) == ("error", True)


@NEEDS_LMOD
def test_eb_takes_patches_from_the_release_whatever_its_robot_path(patched):
    """Which is why such a patch is only a warning."""
    text = (patched.top / "b/binutils/binutils-1.eb").read_text().replace("Bundle", "Tarball")
    patched.write({"b/binutils/binutils-1.eb": text})
    result = run_eb(patched.top, "b/binutils/binutils-1.eb", "--extended-dry-run", robot_paths=".")
    assert f"{RELEASED_PATCH}foundat{RELEASE}" in "".join(result.stdout.split())


def test_stored_results_follow_the_robot_path(check, stacks):
    GitRepository(stacks).write({f"site/filler{number}-1.eb": tiny(f"filler{number}") for number in range(LARGE_RUN)})
    time.sleep(0.1)  # nothing is stored about a file that may still change unnoticed
    found = [check("site", "--jobs", "1", robot_paths=paths).missing for paths in ("A:B", "B:A", "A:B")]
    assert [one - {"here", "homely", RELEASED[0]} for one in found] == [{f"lacking_for_{one}"} for one in "aba"]


@pytest.mark.parametrize("folder", ["", "d/demo/", "easybuild/easyconfigs/d/demo/"])
@pytest.mark.parametrize("scope", [(path_of(),), ("--base", "HEAD")])
def test_upstream_takes_more_folders_but_not_the_variable(check, tmp_path, folder, scope):
    upstream, more = GitRepository.like_upstream(tmp_path / "upstream"), tmp_path / "more"
    upstream.write({path_of(): easyconfig(dependencies=["('inner', '1.0')"], extra="patches = ['demo-fix.patch']")})
    GitRepository(more).write({path_of("inner"): easyconfig("inner"), f"{folder}demo-fix.patch": "A patch.\n"})
    assert len(check(*scope, cwd=upstream.top, robot_paths=more).findings) == 2
    assert check(*scope, "--robot-paths", more, cwd=upstream.top).findings == []


def test_more_folders_do_not_excuse_a_misplaced_patch_upstream(check, tmp_path):
    upstream = GitRepository.like_upstream(tmp_path / "upstream")
    upstream.write({path_of(): easyconfig(extra="patches = ['fix.patch']"), "easybuild/easyconfigs/fix.patch": ""})
    (tmp_path / "more").mkdir()
    findings = check(path_of(), "--robot-paths", tmp_path / "more", cwd=upstream.top).findings
    assert [one["rule"] for one in findings] == ["missing-patch"]


def test_the_release_stands_in_for_a_partial_clone_only_if_the_settings_allow_it(check, tmp_path):
    released = min(path for path in RELEASE.glob("g/GCC/*.eb") if path.name.count("-") == 1)
    origin, clone = GitRepository(tmp_path / "origin"), GitRepository(tmp_path / "clone")
    origin.write({"top-1.eb": tiny("top", tuple(released.stem.split("-"))), f"g/GCC/{released.name}": "# Ours.\n"})
    origin.git("init", "--quiet")
    origin.commit()
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "--filter=blob:none", "--sparse", origin.top.as_uri(), clone.top)
    assert check("top-1.eb", cwd=clone.top, robot_paths=".").missing == {"GCCcore"}
    (tmp_path / "ecreview.toml").write_text("installed-easyconfigs = false\n")
    assert check("top-1.eb", cwd=clone.top, robot_paths=".").missing == set()
