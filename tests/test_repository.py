"""Generations, old trees, the rules that compare files, and the cache behind them."""

import json
import subprocess

import pytest

from ecreview.model.easyconfig.dependency import Requirement
from ecreview.model.easyconfig.toolchain import SYSTEM, Toolchain
from ecreview.repository import index
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from tests.support import RELEASE

CORE = Toolchain("GCCcore", "15.2.0")
FOSS = Toolchain("foss", "2026.1")


def write(root, name, version, toolchain=SYSTEM, dependencies=(), suffix=""):
    is_system = toolchain.name in ("system", "dummy")
    middle = "" if is_system else f"-{toolchain.name}-{toolchain.version}"
    path = root / name[0].lower() / name / f"{name}-{version}{middle}{suffix}.eb"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"easyblock = 'Bundle'\nname = {name!r}\nversion = {version!r}\nversionsuffix = {suffix!r}\n"
        f"toolchain = {toolchain._asdict()!r}\ndependencies = {list(dependencies)!r}\n"
    )
    return path


def open_repository(root, knowledge, cache=None):
    return Repository([Root(str(root))], knowledge, Files(), Cache(cache and str(cache)), is_upstream=True)


@pytest.fixture
def tree(tmp_path):
    """A checkout with one generation, in which `old` and `older` use lib 1.0."""
    root = tmp_path / "checkout" / "easybuild" / "easyconfigs"
    write(root, "EasyBuild", "5.0.0")
    write(root, "GCCcore", "15.2.0")
    write(root, "GCC", "15.2.0", dependencies=[("GCCcore", "15.2.0")])
    write(root, "foss", "2026.1", dependencies=[("GCC", "15.2.0")])
    write(root, "gompi", "2026.1", dependencies=[("GCC", "15.2.0")])
    for version in ("1.0", "2.0"):
        write(root, "lib", version, CORE)
    for name in ("old", "older"):
        write(root, name, "1.0", CORE, [("lib", "1.0")])
    return root


@pytest.fixture
def blamed(ecreview):
    def check(*paths):
        rules = "second-dependency-version,dependency-conflict,unresolved-dependency"
        result = ecreview("check", "--select", rules, "--format", "json", *paths)
        assert result.returncode in (0, 1), result.stderr
        return [
            (one["path"].rpartition("/")[2].partition("-")[0], one["rule"])
            for one in json.loads(result.stdout)["findings"]
        ]

    return check


@pytest.fixture
def summarised(monkeypatch):
    """The names of the files that get parsed for the index. Fresh files count as settled, so they are cached."""
    names, summarise = [], index.summarise
    monkeypatch.setattr("ecreview.storage.files._SETTLING_NANOSECONDS", -(10**12))
    monkeypatch.setattr(index, "summarise", lambda one: names.append(one.source.name) or summarise(one))
    return names


def users_of_lib(root, knowledge, cache):
    repository = open_repository(root, knowledge, cache)
    users = {entry.name: entry.requirements[0].version for entry in repository.generation(FOSS).users("lib")}
    repository._catalogue.index.save()
    return users


@pytest.mark.parametrize(
    ("toolchain", "label"),
    [
        ("foss/2024a", "2024a"),
        ("GCCcore/12.3.0", "2023a"),
        ("GCC/15.2.0", "2026.1"),
        ("gfbf/2026.1", "2026.1"),
        ("intel-compilers/2025.1.1", "2025a"),
        ("llvm-compilers/20.1.8", "2025b"),
        ("intel-compilers/2025.1.0", "intel-compilers/2025.1.0"),
        ("GCCcore/13.1.0", "GCCcore/13.1.0"),
        ("foss/2024.05", "foss/2024.05"),
    ],
)
def test_generations_of_the_release(toolchain, label, knowledge):
    assert open_repository(RELEASE, knowledge).generation(Toolchain(*toolchain.split("/"))).label == label


def test_a_future_generation_needs_only_its_easyconfigs(tree, knowledge):
    write(tree, "GCCcore", "19.1.0")
    write(tree, "GCC", "19.1.0", dependencies=[("GCCcore", "19.1.0")])
    write(tree, "foss", "2030.2", dependencies=[("GCC", "19.1.0")])
    repository = open_repository(tree, knowledge)
    assert repository.generation_labels == ["2026.1", "2030.2"]
    assert repository.generation(Toolchain("GCCcore", "19.1.0")).label == "2030.2"
    assert repository.generation(SYSTEM) is None
    assert repository.generation(Toolchain("foss", "2031.1")) is None


def test_a_tree_of_2018(tmp_path, knowledge):
    dummy, core, gcc = Toolchain("dummy", ""), Toolchain("GCCcore", "6.4.0"), Toolchain("GCC", "6.4.0-2.28")
    foss = Toolchain("foss", "2018a")
    write(tmp_path, "GCCcore", "6.4.0", dummy)
    write(tmp_path, "GCC", "6.4.0", dummy, [("GCCcore", "6.4.0")], "-2.28")
    write(tmp_path, "OpenMPI", "2.1.2", gcc)
    for name in ("gompi", "foss"):
        write(tmp_path, name, "2018a", dummy, [("GCC", "6.4.0-2.28"), ("OpenMPI", "2.1.2", "", tuple(gcc))])
    write(tmp_path, "CUDA", "9.1.85", Toolchain("dummy", "dummy"))
    write(tmp_path, "zlib", "1.2.11", core)
    top = write(tmp_path, "demo", "1.0", foss, [("zlib", "1.2.11"), ("CUDA", "9.1.85", "", True)])
    repository = open_repository(tmp_path, knowledge)
    entry = repository.entry(top.name)
    assert repository.hierarchy(foss) == [foss, Toolchain("gompi", "2018a"), gcc, core]
    assert repository.generation(core).label == "2018a"
    assert repository.resolve(Requirement("CUDA", "9.1.85"), foss) is None
    assert {one.name for one in repository.closure(entry)} == {"CUDA", "GCC", "GCCcore", "OpenMPI", "foss", "zlib"}
    assert repository.is_buildable(entry)


def test_only_the_newcomer_is_blamed(tree, blamed):
    write(tree, "new", "1.0", FOSS, [("lib", "2.0")])
    write(tree, "newer", "1.0", FOSS, [("new", "1.0")])
    assert blamed(tree) == [("new", "second-dependency-version")]
    assert blamed(tree / "o" / "old") == []


def test_a_large_change_does_not_outvote_what_was_merged(tree, blamed):
    paths = [write(tree, f"new{number}", "1.0", FOSS, [("lib", "2.0")]) for number in range(12)]
    assert len(blamed(*paths)) == len(paths)


def test_in_a_tie_one_side_gives_way_and_one_fix_settles_it(tree, blamed, ecreview):
    for version in ("9.0", "10.0"):
        write(tree, "tied", version, CORE)
    behind = write(tree, "behind", "1.0", FOSS, [("tied", "9.0")])
    write(tree, "ahead", "1.0", FOSS, [("tied", "10.0")])
    assert blamed(tree) == [("behind", "second-dependency-version")]
    assert ecreview("check", "--select", "second-dependency-version", "--fix", "--unsafe-fixes", tree).returncode == 0
    assert "10.0" in behind.read_text()


def test_a_file_that_is_checked_too_is_no_precedent_for_the_cpu_variant(tree, ecreview):
    write(tree, "CUDA", "13.0")
    write(tree, "lib", "1.0", CORE, suffix="-CUDA-13.0")
    needs = [("CUDA", "13.0", "", True), ("lib", "1.0")]
    first, second = (write(tree, "gpu", version, CORE, needs, "-CUDA-13.0") for version in ("1.0", "2.0"))
    check = ("check", "--select", "cuda-variant-dependency")
    assert ecreview(*check, second).returncode == 0
    assert "Fixed 2 findings" in ecreview(*check, "--fix", "--unsafe-fixes", first, second).stdout


def test_a_conflict_that_is_also_a_second_version_is_one_finding(tree, blamed):
    path = write(tree, "new", "1.0", FOSS, [("old", "1.0"), ("lib", "2.0")])
    assert blamed(path) == [("new", "second-dependency-version")]


def test_a_system_twin_does_not_lend_its_dependencies(tree, blamed):
    write(tree, "lib", "0.5")
    write(tree, "old", "1.0", SYSTEM, [("lib", "0.5")])
    for name in ("one", "two", "three"):
        write(tree, name, "1.0", FOSS, [("old", "1.0")])
    assert blamed(tree) == []


def test_two_toolchains_in_one_change_are_no_conflict(tree, blamed):
    other = Toolchain("GCCcore", "16.1.0")
    paths = [write(tree, "GCCcore", "16.1.0"), write(tree, "lib", "2.0", other)]
    paths += [write(tree, "new", "1.0", other, [("lib", "2.0")]), write(tree, "new", "1.0", FOSS, [("lib", "1.0")])]
    assert blamed(*paths) == []


def test_a_checkout_may_permit_a_second_version(tree, blamed):
    path = write(tree, "new", "1.0", FOSS, [("lib", "2.0")])
    suite = tree.parent.parent / "test" / "easyconfigs" / "easyconfigs.py"
    suite.parent.mkdir(parents=True)
    table = "        alt_dep_versions = {\n            'lib': [(r'2\\.0', [r'%s'])],\n        }\n"
    suite.write_text(table % "new-1")
    assert blamed(path) == []
    suite.write_text(table % "(.*)*new")
    assert blamed(path) == [("new", "second-dependency-version")]


def test_the_index_is_refreshed_file_by_file(tree, knowledge, tmp_path, summarised):
    cache = tmp_path / "cache"
    assert users_of_lib(tree, knowledge, cache) == {"old": "1.0", "older": "1.0"}
    assert "EasyBuild-5.0.0.eb" not in summarised
    summarised.clear()
    assert users_of_lib(tree, knowledge, cache) == {"old": "1.0", "older": "1.0"}
    assert summarised == []
    changed = write(tree, "old", "1.0", CORE, [("lib", "2.0.1")])
    assert users_of_lib(tree, knowledge, cache) == {"old": "2.0.1", "older": "1.0"}
    assert summarised == [changed.name]


def test_the_index_is_right_after_a_branch_switch(tree, knowledge, tmp_path, summarised):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=tree.parent.parent, check=True, capture_output=True)

    write(tree, "late", "1.0", CORE)
    git("init", "--initial-branch=develop")
    git("add", ".")
    git("commit", "--message=Start")
    git("switch", "--create", "bump")
    write(tree, "old", "1.0", CORE, [("lib", "2.0")])  # of the same size as before
    write(tree, "late", "1.0", CORE, [("lib", "2.0")])
    write(tree, "older", "1.0", CORE).unlink()
    git("commit", "--all", "--message=Bump")
    expected = {"bump": {"old": "2.0", "late": "2.0"}, "develop": {"old": "1.0", "older": "1.0"}}
    for branch in ("bump", "develop", "bump"):
        git("switch", branch)
        assert users_of_lib(tree, knowledge, tmp_path / "cache") == expected[branch]
