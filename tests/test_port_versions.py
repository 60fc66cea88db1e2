"""Which dependencies `port` chooses, and what it takes from the repository's history."""

import pytest

from tests.port_world import NEW, OLD, OLDEST, python_packages


def test_only_the_toolchain_and_the_versions_change(world):
    world.add_both("zlib", "1.2", "1.3")
    world.add_both("bzip2", "1.0.8", "1.0.8")
    original = world.add("demo", "1.0", OLD, ["('zlib', '1.2'),  # for archives", "('bzip2', '1.0.8')"])
    ported = world.port(original)
    assert ported.path == original.with_name("demo-1.0-GCC-14.3.0.eb")
    assert ported.text == original.read_text().replace("13.3.0", "14.3.0").replace("'1.2'", "'1.3'")
    assert (ported.code, ported.reasons, ported.plan["findings"]) == (0, "", [])


@pytest.mark.parametrize(
    ("old", "new"), [("GCCcore/13.3.0", "GCCcore-14.3.0"), ("gompi/2024a", "gompi-2025b"), ("foss/2023a", "foss-2025b")]
)
def test_a_generation_maps_each_toolchain_to_its_counterpart(world, old, new):
    assert world.port(world.add("demo", "1", old)).names == [f"demo-1-{new}.eb"]


def test_the_version_that_the_generation_lists_beats_the_newest(world):
    world.add_both("CMake", "3.29", "3.31")
    world.add("CMake", "3.40", NEW)
    world.add_users(3, NEW, tools=["('CMake', '3.31')"])
    ported = world.port(world.add("demo", "1", OLD, tools=["('CMake', '3.29')"]))
    assert ported.versions == {"CMake": "3.31"}
    assert "CMake 3.31, not 3.40: 2025b lists it most" in ported.reasons


def test_a_file_that_kept_to_an_older_series_does_so_again(world):
    for toolchain, three, four in ((OLD, "3.29", "4.0"), (NEW, "3.31", "4.2")):
        world.add("CMake", three, toolchain)
        world.add("CMake", four, toolchain)
        world.add_users(4, toolchain, tools=[f"('CMake', '{four}')"])
    assert world.port(world.add("demo", "1", OLD, tools=["('CMake', '3.29')"])).versions == {"CMake": "3.31"}


def test_one_line_gives_way_to_what_another_loads(world):
    world.add_both("lib", "1", "2")
    world.add("lib", "3", NEW)
    world.add_users(4, NEW, tools=["('lib', '3')"])
    world.add("tool", "1", OLD)
    world.add("tool", "2", NEW, ["('lib', '2')"])
    ported = world.port(world.add("demo", "1", OLD, tools=["('lib', '1')", "('tool', '1')"]))
    assert (ported.versions, ported.errors) == ({"lib": "2", "tool": "2"}, [])
    assert "lib 2, not 3: that does not go with tool 2" in ported.reasons


def test_cuda_is_the_generations_and_the_name_follows(world):
    world.add_cudas()
    world.add_for_cuda("other", "1", NEW, "12.8.0")
    ported = world.port(world.add_for_cuda("demo", "1", OLD, "12.6.0"))
    assert ported.names == ["demo-1-GCC-14.3.0-CUDA-12.8.0.eb"]


def test_cuda_is_the_one_that_the_dependencies_are_built_for(world):
    world.add_cudas()
    for name in ("one", "two", "three"):
        world.add_for_cuda(name, "1", NEW, "12.9.1")
    world.add_for_cuda("NCCL", "2.1", OLD, "12.6.0")
    world.add_for_cuda("NCCL", "2.2", NEW, "12.8.0")
    ported = world.port(world.add_for_cuda("demo", "1", OLD, "12.6.0", ["('NCCL', '2.1', versionsuffix)"]))
    assert (ported.names, ported.errors) == (["demo-1-GCC-14.3.0-CUDA-12.8.0.eb"], [])
    assert "('NCCL', '2.2', versionsuffix)" in ported.text


def test_a_dependency_for_another_cuda_is_ported_to_this_one(world):
    world.add_cudas()
    for name, cuda in (("NCCL", "12.9.1"), ("magma", "12.8.0")):
        world.add_for_cuda(name, "1", OLD, "12.6.0")
        world.add_for_cuda(name, "2", NEW, cuda)
    world.add_for_cuda("other", "1", NEW, "12.9.1")
    needs = ["('NCCL', '1', versionsuffix)", "('magma', '1', versionsuffix)"]
    ported = world.port(world.add_for_cuda("demo", "1", OLD, "12.6.0", needs), "--recursive")
    assert ported.names == ["magma-2-GCC-14.3.0-CUDA-12.9.1.eb", "demo-1-GCC-14.3.0-CUDA-12.9.1.eb"]
    assert ported.errors == []


def test_java_stays_a_wrapper_and_a_suffix_that_spells_it_out_follows(world):
    for version in ("11", "17"):
        world.add("Java", f"{version}.0.2", "SYSTEM")
        world.add("Java", version, "SYSTEM", [f"('Java', '{version}.0.2')"], easyblock="ModuleRC")
    world.add_users(2, NEW, ["('Java', '17', '', SYSTEM)"])
    ported = world.port(world.add("demo", "1", OLD, ["('Java', '11', '', SYSTEM)"], suffix="-Java-11"))
    assert (ported.names, ported.versions) == (["demo-1-GCC-14.3.0-Java-17.eb"], {"Java": "17"})


def test_python_2_stays_python_2(world):
    world.add_both("Python", "2.7.17", "2.7.18")
    world.add_both("Python", "3.12.3", "3.13.5")
    ported = world.port(world.add("demo", "1", OLD, ["('Python', '2.7.17')"], suffix="-Python-2.7.17"))
    assert ported.names == ["demo-1-GCC-14.3.0-Python-2.7.18.eb"]


def test_the_suffix_of_an_old_python_3_goes(world):
    world.add("Python", "3.8.2", OLD)
    world.add("Python", "3.13.5", NEW)
    suffix = {"suffix": "-Python-%(pyver)s", "named": "-Python-3.8.2"}
    world.add("lib", "1", OLD, ["('Python', '3.8.2')"], **suffix)
    world.add("lib", "2", NEW, ["('Python', '3.13.5')"])
    ported = world.port(world.add("demo", "1", OLD, ["('Python', '3.8.2')", "('lib', '1', versionsuffix)"], **suffix))
    assert (ported.names, ported.errors) == (["demo-1-GCC-14.3.0.eb"], [])
    assert "versionsuffix" not in ported.text


def test_software_that_has_moved_to_the_system_gets_its_pin(world):
    world.add("OpenSSL", "1.1.1", OLD)
    world.add("OpenSSL", "3", "SYSTEM")
    world.add_users(2, NEW, ["('OpenSSL', '3', '', SYSTEM)"])
    assert "('OpenSSL', '3', '', SYSTEM)," in world.port(world.add("demo", "1", OLD, ["('OpenSSL', '1.1.1')"])).text


def test_a_bootstrap_pin_takes_what_the_compiler_was_built_with(world):
    world.add("binutils", "2.45", "SYSTEM")
    original = world.add("flex", "2.6", "GCCcore/13.3.0", tools=["('binutils', '2.42', '', SYSTEM)"])
    assert "('binutils', '2.44', '', SYSTEM)" in world.port(original).text


def test_a_version_that_is_tied_to_a_dependency_follows_it(world):
    world.add_both("Python", "3.12.3", "3.13.5")
    ported = world.port(world.add("Tkinter", "3.12.3", OLD, ["('Python', version)"]))
    assert ported.names == ["Tkinter-3.13.5-GCC-14.3.0.eb"]
    assert "('Python', version)" in ported.text


def test_a_dependency_that_follows_another_is_missing_at_that_version(world):
    world.add_both("R", "4.4", "4.5")
    world.add_both("Rmath", "4.4", "4.4")
    ported = world.port(world.add("demo", "1", OLD, ["('R', '4.4')", "('Rmath', '%(rver)s')"]))
    assert [one["file_name"] for one in ported.plan["missing"]] == ["Rmath-4.5-GCC-14.3.0.eb"]
    assert "('R', '4.5'),\n    ('Rmath', '%(rver)s')," in ported.text


def test_with_only_a_version_the_dependencies_stay(world):
    world.add("CMake", "3.29", OLD)
    world.add("CMake", "3.31", OLD)
    world.add_users(4, OLD, tools=["('CMake', '3.31')"])
    original = world.add("demo", "1.0", OLD, tools=["('CMake', '3.29')"])
    ported = world.port(original, "--version", "1.1", to=None)
    assert ported.text == original.read_text().replace("'1.0'", "'1.1'")


def test_the_toolchain_rises_with_a_dependency_unless_it_is_named(world):
    world.add("lib", "1", OLD)
    world.add("lib", "2", "gompi/2025b")
    original = world.add("demo", "1", OLD, ["('lib', '1')"])
    assert world.port(original).names == ["demo-1-gompi-2025b.eb"]
    (missing,) = world.port(original, to=NEW).plan["missing"]
    assert "lib-2-gompi-2025b.eb, which GCC/14.3.0 cannot reach" in missing["obstacle"]


def test_binutils_comes_and_goes_with_gcccore(world):
    sources = "sources = ['demo.tar.gz']"
    down = world.port(world.add("demo", "1", OLD, code=sources, easyblock="ConfigureMake"), to="GCCcore/14.3.0")
    assert down.versions == {"binutils": "2.44"}
    assert world.port(down.path, to="GCC/12.3.0").versions == {}


@pytest.mark.parametrize(("ports", "expected"), [(3, {"NewGL": "9"}), (2, {"OldGL": "1"})])
def test_a_dependency_gives_way_where_others_have_made_that_routine(world, ports, expected):
    world.add("OldGL", "1", OLD)
    world.add("NewGL", "9", NEW)
    world.add_users(ports, OLD, ["('OldGL', '1')"])
    world.add_users(ports, NEW, ["('NewGL', '9')"])
    ported = world.port(world.add("demo", "1", OLD, ["('OldGL', '1'),  # to draw"]))
    assert ported.versions == expected
    assert "),  # to draw" in ported.text


def test_a_variant_that_has_died_out_gives_way_to_the_plain_one(world):
    world.add("git", "2.1", OLDEST, suffix="-nodocs")
    world.add_both("git", "2.2", "2.3")
    assert "('git', '2.3')," in world.port(world.add("demo", "1", OLDEST, ["('git', '2.1', '-nodocs')"])).text


def test_a_variant_that_is_only_not_ported_yet_is_missing(world):
    world.add("HDF5", "1.1", OLD, suffix="-serial")
    world.add_both("HDF5", "1.1", "1.2")
    ported = world.port(world.add("demo", "1", OLD, ["('HDF5', '1.1', '-serial')"]))
    assert [one["file_name"] for one in ported.plan["missing"]] == ["HDF5-1.1-GCC-14.3.0-serial.eb"]


@pytest.fixture
def pythons(world):
    """`six` has had its own easyconfig, and has become a part of a bundle."""
    world.add_both("Python", "3.12.3", "3.13.5")
    world.add("six", "1.1", OLD, ["('Python', '3.12.3')"], easyblock="PythonPackage")
    world.add("Python-bundle", "2", NEW, ["('Python', '3.13.5')"], code=python_packages(("six", "1.2")))
    return world


def test_a_dependency_that_a_bundle_has_absorbed_gives_way_to_it(pythons):
    ported = pythons.port(pythons.add("demo", "1", OLD, ["('Python', '3.12.3')", "('six', '1.1')"]))
    assert ported.versions == {"Python": "3.13.5", "Python-bundle": "2"}


def test_it_just_goes_if_the_bundle_is_listed(pythons):
    pythons.add("Python-bundle", "1", OLD)
    ported = pythons.port(pythons.add("demo", "1", OLD, ["('six', '1.1')", "('Python-bundle', '1')"]))
    assert ported.versions == {"Python-bundle": "2"}


@pytest.mark.parametrize(("version", "is_kept"), [("1.1", False), ("1.2", False), ("1.3", True)])
def test_an_extension_goes_once_a_dependency_has_that_version(pythons, version, is_kept):
    pythons.add("Python-bundle", "1", OLD)
    code = python_packages(("six", version), ("demo", "1"))
    ported = pythons.port(pythons.add("demo", "1", OLD, ["('Python-bundle', '1')"], code=code))
    assert [one[0] for one in ported.values["exts_list"]] == ["six", "demo"][not is_kept :]


def test_an_extension_with_a_comment_stays(pythons):
    pythons.add("Python-bundle", "1", OLD)
    code = python_packages(("six", "1.0"), ("demo", "1")).replace("    ('six'", "    # a newer one fails\n    ('six'")
    assert "'six'" in pythons.port(pythons.add("demo", "1", OLD, ["('Python-bundle', '1')"], code=code)).text


def test_what_is_split_off_is_added_only_on_evidence(world):
    packages = python_packages(*((f"part{letter}", "1") for letter in "abcdefghijkl"))
    world.add("R", "4.2", OLD, code=packages)
    world.add("R", "4.5", NEW)
    world.add("R-bundle-CRAN", "2025", NEW, ["('R', '4.5')"], code=packages)
    unsure = world.port(world.add("demo", "1", OLD, ["('R', '4.2')"]))
    assert unsure.versions == {"R": "4.5"}
    assert "If this needs it, add ('R-bundle-CRAN', '2025')" in unsure.reasons
    world.add("other", "2", NEW, ["('R', '4.5')", "('R-bundle-CRAN', '2025')"])
    sure = world.port(world.add("other", "1", OLD, ["('R', '4.2')"]))
    assert sure.versions == {"R": "4.5", "R-bundle-CRAN": "2025"}


def test_going_back_a_bundle_returns_to_what_it_was_split_off(world):
    packages = python_packages(("one", "1"), ("two", "1"))
    world.add("R", "4.2", OLD, code=packages)
    world.add("R", "4.5", NEW)
    world.add("R-bundle-CRAN", "2025", NEW, ["('R', '4.5')"], code=packages)
    original = world.add("demo", "1", NEW, ["('R', '4.5')", "('R-bundle-CRAN', '2025')"])
    assert world.port(original, to="2024a").versions == {"R": "4.2"}


@pytest.mark.parametrize(("profile", "call"), [("upstream", "python -s -c"), ("site", "python -c")])
def test_what_upstream_now_demands_is_applied_there_alone(world, profile, call):
    original = world.add("demo", "1", OLD, code="""sanity_check_commands = ["python -c 'import demo'"]""")
    assert world.port(original, "--profile", profile).values["sanity_check_commands"] == [f"{call} 'import demo'"]


def test_the_builds_of_multi_deps_stay_apart(world):
    for version in ("3.11.3", "3.12.3"):
        world.add("Python", version, OLD)
    world.add("Python", "3.12.9", NEW)
    ported = world.port(world.add("demo", "1", OLD, code="multi_deps = {'Python': ['3.11.3', '3.12.3']}"))
    assert ported.values["multi_deps"] == {"Python": ["3.11.3", "3.12.9"]}
    assert [one["file_name"] for one in ported.plan["missing"]] == ["Python-3.11.3-GCC-14.3.0.eb"]


def test_with_only_a_version_an_unresolved_line_is_not_swapped(world):
    world.add("CMake", "3.26", OLD)
    ported = world.port(world.add("demo", "1", OLD, tools=["('CMake', '3.27')"]), "--version", "2", to=None)
    assert (ported.versions, ported.errors) == ({"CMake": "3.27"}, ["unresolved-dependency"])


def test_a_step_back_is_told(world):
    world.add_both("lib", "2", "1")
    assert "lib 1 is a step back from 2" in world.port(world.add("demo", "1", OLD, ["('lib', '2')"])).reasons


def test_a_system_dependency_that_is_ported_along_keeps_its_pins(world):
    line = "('binutils', '2.44', '', ('GCCcore', '14.3.0'))"
    world.add("parts", "1", "SYSTEM", [line])
    original = world.add("kit", "1", "SYSTEM", ["('parts', version)"])
    ported = world.port(original, "--version", "2", "--recursive", to=None)
    assert ported.names == ["parts-2.eb", "kit-2.eb"]
    assert line in ported.paths[0].read_text()


def test_a_version_follows_the_part_of_the_toolchain_that_it_is_tied_to(world):
    for version in ("2024", "2025"):
        world.add("imkl", version, "SYSTEM")
    world.add("gfbf", "2025b", "SYSTEM", ["('GCC', '14.3.0')", "('imkl', '2025')"], easyblock="Toolchain")
    original = world.add("imkl-FFTW", "2024", OLD, ["('imkl', version, '', SYSTEM)"])
    assert world.port(original).names == ["imkl-FFTW-2025-GCC-14.3.0.eb"]


def test_a_new_toolchain_is_left_to_be_filled(world):
    world.add("FFTW", "3", "gompi/2025b")
    needs = ["('FFTW', '3', '', ('gompi', version))"]
    original = world.add("foss", "2025b", "SYSTEM", ["('GCC', '14.3.0')", *needs], easyblock="Toolchain")
    ported = world.port(original, "--version", "2026b", "--recursive", to=None)
    assert ported.names == ["foss-2026b.eb"]
    assert "Choose those of 2026b" in ported.to_do
    assert "Port that toolchain first" in ported.plan["missing"][0]["obstacle"]


def test_options_that_name_a_replaced_dependency_are_left_to_do(world):
    world.add("Qt5", "5", OLD)
    world.add("Qt6", "6", NEW)
    world.add("demo", "2", NEW, ["('Qt6', '6')"])
    ported = world.port(world.add("demo", "1", OLD, ["('Qt5', '5')"], code="configopts = '-DQt5_DIR=$EBROOTQT5'"))
    assert (ported.versions, ported.to_do) == ({"Qt6": "6"}, "Qt5 is still named in `configopts`. Adapt that.")


def test_a_line_that_still_finds_its_file_stays_as_it_is_written(world):
    world.add("tool", "11", "SYSTEM", suffix="-x86")
    line = "('tool', '11-x86', '', SYSTEM)"
    assert line in world.port(world.add("demo", "1", OLD, [line])).text
