"""Siblings, providers and the choice of a version: on small repositories, and on the release."""

import pytest

from ecreview.api import SYSTEM, Requirement, Toolchain
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from tests.support import RELEASE
from tests.test_repository import CORE, FOSS, open_repository, write

GCC = Toolchain("GCC", "15.2.0")
OLD_CORE = Toolchain("GCCcore", "14.3.0")
INTEL = Toolchain("intel-compilers", "2025.3.3")


@pytest.fixture
def root(tmp_path):
    write(tmp_path, "GCCcore", "14.3.0")
    write(tmp_path, "GCCcore", "15.2.0")
    write(tmp_path, "GCC", "15.2.0", dependencies=[tuple(CORE)])
    write(tmp_path, *INTEL, dependencies=[tuple(CORE)])
    for name in ("gompi", "foss"):
        write(tmp_path, name, "2026.1", dependencies=[tuple(GCC)])
    return tmp_path


@pytest.fixture(scope="module")
def release(knowledge):
    return open_repository(RELEASE, knowledge)


@pytest.fixture
def choose(root, knowledge):
    def ask(name, suffix="", toolchain=FOSS, asker=None, checked=(), **fields):
        repository = Repository([Root(str(root))], knowledge, Files(), Cache(None), list(map(str, checked)))
        choice = repository.choose(Requirement(name, "", suffix, **fields), toolchain, asker)
        assert choice is None or repository.resolve(choice.requirement, toolchain) is choice.entry
        return choice and choice.entry.module

    return ask


def extend(path, **parameters):
    path.write_text(path.read_text() + "".join(f"{name} = {value!r}\n" for name, value in parameters.items()))
    return path


def versions(root, name, *numbers, toolchain=CORE):
    for number in numbers:
        write(root, name, number, toolchain)


def test_siblings_come_by_variant_then_version_compilers_and_age(root, knowledge):
    nearest_first = [
        write(root, "app", "1.9", FOSS),
        write(root, "app", "1.9", OLD_CORE),
        write(root, "app", "1.9", INTEL),
        write(root, "app", "1.2", GCC),
        write(root, "app", "1.10", GCC),
        write(root, "app", "2.0", GCC),
        write(root, "app", "system"),
        write(root, "app", "1.9", GCC, suffix="-CUDA-13.0"),
    ]
    own = write(root, "app", "1.9", GCC)
    write(root, "app-extras", "1.9", GCC)
    repository = open_repository(root, knowledge)
    entry, expected = repository.entry(own.name), [path.name for path in nearest_first]
    assert [one.file_name for one in repository.siblings(entry)] == expected
    assert [one.file_name for one in repository.siblings(repository.load(entry))] == expected
    assert repository.siblings(Requirement("app", "1.9", "", GCC))[0] is entry
    assert repository.siblings(Requirement("app", "3.0", "-CUDA-12.6.0", GCC))[0].versionsuffix == "-CUDA-13.0"
    assert repository.siblings(Requirement("other", "1.0")) == []


def test_providers_are_modules_then_parts_of_bundles(root, knowledge):
    write(root, "py-lib", "1.0", CORE)
    write(root, "py-lib", "0.9", OLD_CORE)
    extend(write(root, "Py_Lib", "1.1", GCC), exts_list=[("py_lib", "1.1")])
    extend(write(root, "bundle", "1", FOSS), exts_list=[("py.lib", "1.2"), "bare"])
    extend(write(root, "bundle", "1", OLD_CORE), exts_list=[("py-lib", "0.8")])
    extend(write(root, "suite", "1"), components=[("py-lib", "1.3", {})])
    repository = open_repository(root, knowledge)
    found = repository.providers("py-lib", CORE)
    assert [(one.entry.name, one.kind, one.name, one.version) for one in found] == [
        ("py-lib", "module", "py-lib", "1.0"),
        ("Py_Lib", "module", "Py_Lib", "1.1"),
        ("suite", "component", "py-lib", "1.3"),
        ("bundle", "extension", "py.lib", "1.2"),
    ]
    assert repository.providers("py-lib", [found[3].entry, found[1].entry]) == [found[1], found[3]]
    assert repository.providers("py-lib", SYSTEM) == [found[2]]
    assert [one.version for one in repository.providers("bare", FOSS)] == [None]
    assert repository.providers("nothing", FOSS) == []


def test_with_no_precedent_the_choice_is_the_newest_within_reach(root, choose):
    versions(root, "lib", "1.9", "1.10", "system")
    write(root, "lib", "2.0", FOSS)
    write(root, "lib", "3.0", OLD_CORE)
    write(root, "lib", "4.0")
    assert choose("lib") == "lib-2.0-foss-2026.1"
    assert choose("lib", toolchain=GCC) == "lib-1.10-GCCcore-15.2.0"
    assert choose("lib", toolchain=SYSTEM) == "lib-4.0"
    assert choose("nothing") is None


def test_the_choice_is_what_the_other_merged_files_list(root, choose):
    versions(root, "lib", "1.0", "2.0")
    merged = write(root, "merged", "1", CORE, [("lib", "1.0")])
    new = [write(root, "new", version, FOSS, [("lib", "2.0")]) for version in "12"]
    assert choose("lib") == "lib-2.0-GCCcore-15.2.0"
    assert choose("lib", checked=new) == "lib-1.0-GCCcore-15.2.0"
    assert choose("lib", checked=new, asker=merged.name) == "lib-2.0-GCCcore-15.2.0"


def test_only_run_time_users_set_the_version_for_run_time(root, choose):
    versions(root, "tool", "1.0", "2.0")
    write(root, "runs", "1", CORE, [("tool", "2.0")])
    for version in "12":
        extend(write(root, "builds", version, CORE), builddependencies=[("tool", "1.0")])
    assert choose("tool") == "tool-2.0-GCCcore-15.2.0"
    assert choose("tool", parameter="builddependencies") == "tool-1.0-GCCcore-15.2.0"


def test_what_the_toolchain_loads_outweighs_all_users(root, choose):
    versions(root, "binutils", "2.44", "2.45")
    write(root, "GCC", "15.2.0", dependencies=[tuple(CORE), ("binutils", "2.44", "", tuple(CORE))])
    write(root, "odd", "1", CORE, [("binutils", "2.45")])
    assert choose("binutils") == choose("binutils", toolchain=CORE) == "binutils-2.44-GCCcore-15.2.0"


def test_the_choice_makes_no_cycle(root, choose):
    write(root, "binutils", "2.45")
    write(root, "binutils", "2.45", CORE, [("zlib", "1.3")])
    write(root, "flex", "2.6", CORE, [("binutils", "2.45", "", True)])
    write(root, "app", "1", CORE, [("binutils", "2.45")])
    zlib = write(root, "zlib", "1.3", CORE)
    assert choose("binutils", toolchain=CORE) == "binutils-2.45-GCCcore-15.2.0"
    assert choose("binutils", toolchain=CORE, asker=zlib.name) == "binutils-2.45"


def test_the_choice_keeps_the_variant(root, choose):
    write(root, "lib", "3.0", CORE)
    write(root, "lib", "1.0", CORE, suffix="-CUDA-12.9")
    write(root, "lib", "2.0", CORE, suffix="-CUDA-13.0")
    assert choose("lib") == choose("lib", "-Python-3.7.4") == "lib-3.0-GCCcore-15.2.0"
    assert choose("lib", "-CUDA-12.9") == "lib-1.0-GCCcore-15.2.0-CUDA-12.9"
    assert choose("lib", "-CUDA-11.0") == "lib-2.0-GCCcore-15.2.0-CUDA-13.0"
    assert choose("lib", "-Python-2.7.18") is choose("lib", "-serial") is None


def test_the_choice_is_a_wrapper_and_not_one_that_a_suffix_excuses(root, choose):
    for short in ("17", "21"):
        write(root, "Java", f"{short}.0.2")
        extend(write(root, "Java", short, dependencies=[("Java", f"{short}.0.2")]), easyblock="ModuleRC")
    assert choose("Java") == choose("Java", toolchain=SYSTEM) == "Java-21"
    write(root, "usual", "1", CORE, [("Java", "17", "", True)])
    for version in "12":
        write(root, "special", version, CORE, [("Java", "21", "", True)], "-Java-21")
    assert choose("Java") == "Java-17"


def test_a_system_build_is_no_choice_for_what_other_generations_build_themselves(root, choose):
    write(root, "lib", "1.0")
    write(root, "lib", "1.0", OLD_CORE)
    assert choose("lib") is None
    write(root, "user", "1", CORE, [("lib", "1.0", "", True)])
    assert choose("lib") == "lib-1.0"


def test_a_customary_pin_can_be_ruled_out(root, knowledge):
    write(root, "lib", "1.0")
    write(root, "lib", "2.0", CORE)
    write(root, "user", "1", CORE, [("lib", "1.0", "", True)])
    repository, wanted = open_repository(root, knowledge), Requirement("lib", "")
    assert repository.choose(wanted, CORE).entry.version == "1.0"
    assert repository.choose(wanted, CORE, may_pin=False).entry.version == "2.0"


def test_a_clear_lead_spares_reading_the_other_users(root, knowledge):
    versions(root, "tool", "1.0", "2.0")
    for number in range(60):
        write(root, f"user{number:02}", "1", CORE, [("tool", "1.0")])
    choice = open_repository(root, knowledge).choose(Requirement("tool", ""), CORE)
    assert choice.requirement == Requirement("tool", "1.0")
    assert choice.users[0].name == "user00"
    assert len(choice.users) < 60


@pytest.mark.parametrize(
    "wanted",
    [
        Requirement("CMake", "3.26.3", parameter="builddependencies"),
        Requirement("Python", "3.11.3"),
        Requirement("Java", "11", "", SYSTEM),
        Requirement("CUDA", "12.1.1", "", SYSTEM),
        Requirement("OpenSSL", "1.1", "", SYSTEM),
        Requirement("NCCL", "2.18.3", "-CUDA-12.1.1"),
    ],
    ids=str,
)
def test_the_choices_of_a_released_generation(release, wanted):
    choice = release.choose(wanted._replace(version="", toolchain=None), Toolchain("foss", "2023a"))
    assert choice.requirement == wanted
    assert choice.users


def test_siblings_and_providers_in_the_release(release):
    siblings = release.siblings(release.entry("zlib-1.3.1-GCCcore-13.3.0.eb"))
    assert {one.version for one in siblings[:2]} == {"1.3.1"}
    assert release.siblings(release.entry("GCC-13.3.0.eb"))[-1].version == "system"
    providers = release.providers("NumPy", Toolchain("foss", "2025a"))
    assert ("SciPy-bundle", "extension", "numpy") in [(one.entry.name, one.kind, one.name) for one in providers]


def test_a_fault_is_found_where_it_lies(root, knowledge):
    needs = {"top": "torn", "torn": "gone", "above": "hen", "hen": "egg", "egg": "hen"}
    for name, needed in needs.items():
        write(root, name, "1", CORE, [(needed, "1")])
    repository = open_repository(root, knowledge)
    entries = {name: repository.named(name)[0] for name in needs}
    assert repository.fault_in(entries["top"]) == ([entries["torn"]], Requirement("gone", "1"))
    assert repository.fault_in(entries["above"]) == ([entries["hen"], entries["egg"]], None)
    assert repository.fault_in(repository.toolchain_entry(FOSS)) is None
