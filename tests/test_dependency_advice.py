"""What the rules on dependencies advise and write, together, by the real command."""

import json

import pytest

from ecreview.api import SYSTEM, Toolchain

CORE, OLD_CORE, FOSS = Toolchain("GCCcore", "15.2.0"), Toolchain("GCCcore", "14.3.0"), Toolchain("foss", "2026.1")
RULES = "unresolved-dependency,dependency-conflict,second-dependency-version,hardcoded-toolchain,invalid-value,"
RULES += "cuda-variant-dependency,cuda-version-mismatch"
CUDA = "('CUDA', '13.0', '', SYSTEM)"


class Tree:
    """A checkout with one generation and an older compiler."""

    def __init__(self, root, run):
        self.root, self.run = root, run
        self.add("EasyBuild", "5.0.0", SYSTEM)
        self.add("CUDA", "13.0", SYSTEM)
        for core in (CORE, OLD_CORE):
            self.add(*core, SYSTEM)
        self.add("GCC", "15.2.0", SYSTEM, "('GCCcore', '15.2.0')")
        for name in ("foss", "gompi"):
            self.add(name, "2026.1", SYSTEM, "('GCC', '15.2.0')")

    def add(self, name, version, toolchain=CORE, needs="", suffix="", *, code="", named=None, easyblock="Bundle"):
        middle = "" if toolchain.is_system else f"-{toolchain.name}-{toolchain.version}"
        path = self.root / name[0].lower() / name / f"{name}-{version}{middle + suffix if named is None else named}.eb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"easyblock = {easyblock!r}\nname = {name!r}\nversion = {version!r}\nversionsuffix = {suffix!r}\n"
            f"toolchain = {toolchain._asdict()!r}\n{code}\ndependencies = [\n    {needs}\n]\n"
        )
        return path

    def add_users(self, needs, count=2, suffix=""):
        for number in range(count):
            self.add(f"user{number}", "1", CORE, needs, suffix)

    def add_javas(self):
        for version in ("11", "17"):
            self.add("Java", f"{version}.0.2", SYSTEM)
            self.add("Java", version, SYSTEM, f"('Java', '{version}.0.2')", easyblock="ModuleRC")

    def add_for_cuda(self, name, version, cuda="13.0"):
        return self.add(name, version, CORE, f"('CUDA', '{cuda}', '', SYSTEM)", f"-CUDA-{cuda}")

    def findings(self, *paths, rules=RULES):
        result = self.run("check", "--select", rules, "--profile", "strict", "--format", "json", *paths)
        assert result.returncode in (0, 1), result.stderr
        return json.loads(result.stdout)["findings"]

    def fixed(self, *paths, rules=RULES):
        result = self.run("check", "--select", rules, "--profile", "strict", "--fix", "--unsafe-fixes", *paths)
        assert result.returncode in (0, 1), result.stderr
        return paths[0].read_text()

    def advice_without_fix(self, path):
        found = self.findings(path)
        assert found
        assert not any(one["fix"] for one in found)
        return " ".join(one["message"] for one in found)


@pytest.fixture
def tree(tmp_path, ecreview):
    return Tree(tmp_path / "checkout" / "easybuild" / "easyconfigs", ecreview)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("multi_deps = {'lib': ['3.10', '3.11']}", "multi_deps = {'lib': ['3.10', '3.11.5']}"),
        ("multi_deps = {'lib': ['3.11.5', '3.9.1']}", None),
        ("multi_deps = {'lib': ['3.11.3', '3.11.4']}", None),
        ("builddependencies = [[('lib', '3.9')], [('lib', '3.10')]]", None),
    ],
)
def test_iterated_versions_are_not_collapsed(tree, before, after):
    tree.add("lib", "3.11.5")
    assert (after or before) in tree.fixed(tree.add("new", "1", code=before))


@pytest.mark.parametrize(
    ("name", "version", "needs", "after"),
    [
        ("fosss", "2026.1", "", "foss"),
        ("fosss", "2031a", "", "fosss"),
        ("gofb", "2026.1", "", "gofb"),
        ("gompii", "2026.1", "('solver', '1')", "gompii"),
    ],
)
def test_a_toolchain_is_respelt_only_to_one_that_builds_the_file(tree, name, version, needs, after):
    tree.add("solver", "1", FOSS)
    assert f"'name': '{after}'," in tree.fixed(tree.add("new", "1", Toolchain(name, version), needs))


def test_the_name_of_the_file_settles_a_misspelt_toolchain(tree):
    assert "'name': 'gompi'," in tree.fixed(tree.add("new", "1", Toolchain("gmpi", "2026.1"), named="-gompi-2026.1"))


@pytest.mark.parametrize("code", ["software_license = 'LicenseLGPLv3'", "toolchainopts = {'usempi': True}"])
def test_a_value_that_means_something_else_is_not_respelt(tree, code):
    tree.advice_without_fix(tree.add("new", "1", code=code))


@pytest.mark.parametrize("version", ["2.6.0", "2.7.1", "2.5.0"])
def test_a_cuda_build_is_not_replaced_by_the_cpu_one(tree, version):
    tree.add("torch", "2.6.0")
    path = tree.add("new", "1", CORE, f"{CUDA}, ('torch', '{version}', versionsuffix)", "-CUDA-13.0")
    assert "built without CUDA" in tree.advice_without_fix(path)


def test_a_build_for_another_cuda_is_not_taken(tree):
    tree.add("CUDA", "12.8", SYSTEM)
    tree.add_for_cuda("torch", "2.6.0", "12.8")
    path = tree.add("new", "1", CORE, f"{CUDA}, ('torch', '2.6.0', versionsuffix)", "-CUDA-13.0")
    assert "for CUDA 12.8" in tree.advice_without_fix(path)


def test_a_forgotten_cuda_suffix_is_written_as_the_template(tree):
    tree.add_for_cuda("nccl", "2")
    path = tree.add("new", "1", CORE, f"{CUDA}, ('nccl', '2')", "-mpi-CUDA-13.0")
    assert "('nccl', '2', '-CUDA-%(cudaver)s')" in tree.fixed(path)


def test_the_cuda_line_is_not_moved_to_follow_a_stale_suffix(tree):
    tree.add("CUDA", "12.8", SYSTEM)
    tree.add_for_cuda("nccl", "2", "12.8")
    tree.add_for_cuda("nccl", "2")
    path = tree.add("new", "1", CORE, f"{CUDA},\n('nccl', '2', '-CUDA-12.8')")
    assert f"{CUDA},\n('nccl', '2', '-CUDA-%(cudaver)s')" in tree.fixed(path)


def test_a_second_version_with_a_cuda_variant_gets_one_advice(tree):
    for version in ("1.0", "2.0"):
        tree.add("lib", version)
    tree.add_for_cuda("lib", "2.0")
    tree.add_users("('lib', '1.0')")
    path = tree.add(
        "new", "1", CORE, f"{CUDA},\n('lib', '2.0')", "-CUDA-%(cudaver)s", named="-GCCcore-15.2.0-CUDA-13.0"
    )
    assert [one["rule"] for one in tree.findings(path)] == ["second-dependency-version"]
    assert "('lib', '2.0', versionsuffix)" in tree.fixed(path)


@pytest.mark.parametrize(
    ("needs", "suffix"),
    [("('lib', '1.0', '-serial')", ""), ("('lib', '1.4')", ""), ("('lib', '0.9'),  # needs this old version", ""),
     ("('lib', '0.9')", "-lib-0.9"), ("('lib', version)", ""), ("('Python', '2.7.18')", "")],
)  # fmt: skip
def test_what_was_asked_for_on_purpose_stays(tree, needs, suffix):
    tree.add("lib", "1.0")
    tree.add("lib", "1.0", OLD_CORE, suffix="-serial")
    tree.add("Python", "3.14.2")
    tree.advice_without_fix(tree.add("new", "0.8", CORE, needs, suffix))


@pytest.fixture
def two_generations(tree):
    for name in ("one", "two"):
        tree.add(name, "1.0", OLD_CORE)
        tree.add(name, "2.0", CORE)
    return tree


@pytest.mark.parametrize("written", [OLD_CORE, SYSTEM, Toolchain("GCCcore", "15.2")])
@pytest.mark.parametrize("needs", ["('one', '2.0'), ('two', '2.0')", "('one', '2.0')"])
def test_a_mistyped_toolchain_is_mended_and_its_dependencies_stay(two_generations, written, needs):
    path = two_generations.add("new", "1", written, needs, named="-GCCcore-15.2.0")
    assert len(two_generations.findings(path)) == 1
    text = two_generations.fixed(path)
    assert needs in text
    assert f"toolchain = {CORE._asdict()!r}" in text


@pytest.mark.parametrize("named", [None, ""])
def test_dependencies_that_all_fit_a_newer_toolchain_are_not_moved_back(two_generations, named):
    path = two_generations.add("new", "1", OLD_CORE, "('one', '2.0'), ('two', '2.0')", named=named)
    assert "GCCcore/15.2.0" in two_generations.advice_without_fix(path)


def test_the_dependencies_of_a_copied_file_are_updated(two_generations):
    path = two_generations.add("new", "1", CORE, "('one', '1.0'), ('two', '1.0')")
    assert "('one', '2.0'), ('two', '2.0')" in two_generations.fixed(path)


def test_nothing_is_added_for_a_toolchain_in_doubt(tree):
    tree.add("binutils", "2.44", OLD_CORE)
    path = tree.add("new", "1", OLD_CORE, code="sources = ['a.zip']", named="-GCCcore-15.2.0", easyblock="MakeCp")
    assert [one["fix"] for one in tree.findings(path, rules="missing-binutils")] == [None]


def test_a_file_keeps_the_java_of_its_name(tree):
    tree.add_javas()
    for version, java in (("2", "11"), ("3", "17")):
        tree.add("tool", version, SYSTEM, f"('Java', '{java}')", f"-Java-{java}")
    tree.add_users("('tool', '3', '-Java-17', SYSTEM)")
    for tool in ("'2', versionsuffix", "'3', '-Java-17'"):
        needs = f"('Java', '11', '', SYSTEM),\n('tool', {tool}, SYSTEM)"
        path = tree.add("new", "1", CORE, needs, "-Java-%(javaver)s", named="-GCCcore-15.2.0-Java-11")
        assert "Use Java-17" not in tree.advice_without_fix(path)


@pytest.mark.parametrize("written", ["11", "17.0.1"])
def test_the_wrapper_is_written_and_not_what_it_wraps(tree, written):
    tree.add_javas()
    tree.add("tool", "3", SYSTEM, "('Java', '17')")
    path = tree.add("new", "1", SYSTEM, f"('Java', '{written}'), ('tool', '3')")
    assert "('Java', '17')," in tree.fixed(path)


@pytest.mark.parametrize(
    ("needs", "after"),
    [
        ("('libseeker', '2.4.3')", "('libseek', '2.4.3')"),
        ("('Kit5', '6.9')", "('Kit6', '6.9')"),
        ("('Kit6', '6.8')", "('Kit6', '6.9')"),
    ],
)
def test_the_version_tells_which_software_is_meant(tree, needs, after):
    for name, version in (("libseeker", "1.5.5"), ("libseek", "2.4.3"), ("Kit5", "5.15"), ("Kit6", "6.9")):
        tree.add(name, version)
    assert after in tree.fixed(tree.add("new", "1", CORE, needs))


def test_software_of_a_like_name_with_that_version_leaves_the_choice_open(tree):
    tree.add("libred", "2.0")
    tree.add("libreed", "1.0")
    assert "`libreed`" in tree.advice_without_fix(tree.add("new", "1", CORE, "('libred', '1.0')"))


def test_a_library_that_toolchains_build_is_not_pinned_to_the_system(tree):
    for toolchain in (SYSTEM, OLD_CORE, Toolchain("GCCcore", "13.3.0")):
        tree.add("squeeze", "1.0.8", toolchain)
    assert "Add one" in tree.advice_without_fix(tree.add("new", "1", CORE, "('squeeze', '1.0.8')"))


@pytest.mark.parametrize("parameter", ["dependencies", "builddependencies"])
def test_a_conflict_sides_with_the_generation(tree, parameter):
    for version in ("1.0", "2.0"):
        tree.add("lib", version)
    tree.add_users("('lib', '1.0')")
    middle = tree.add("middle", "1", CORE, "('lib', '2.0')")
    own = "('lib', '1.0')"
    needs, code = (
        (f"('middle', '1'), {own}", "")
        if parameter == "dependencies"
        else ("('middle', '1')", f"{parameter} = [{own}]")
    )
    top = tree.add("top", "1", CORE, needs, code=code)
    assert f"Use `lib 1.0` in {middle.name}" in tree.findings(top, middle)[-1]["message"]
    assert own in tree.fixed(top)
    assert own in tree.fixed(top, middle)
    assert tree.findings(top, middle) == []


def test_second_versions_that_need_each_other_move_together(tree):
    for version in ("1.0", "2.0"):
        tree.add("lib", version)
        tree.add("binding", version, CORE, f"('lib', '{version}')")
    tree.add_users("('binding', '1.0'), ('lib', '1.0')", 3)
    path = tree.add("new", "1", CORE, "('binding', '2.0'),\n('lib', '2.0')")
    assert "('binding', '1.0'),\n('lib', '1.0')" in tree.fixed(path)


def test_no_fix_brings_a_conflict(tree):
    for version in ("1.0", "2.0"):
        tree.add("lib", version, SYSTEM)
    tree.add("tool", "2.0", SYSTEM, "('lib', '2.0')")
    path = tree.add("new", "1", SYSTEM, "('lib', '1.0'), ('tool', '1.9')")
    assert "this file lists `lib 1.0`" in tree.advice_without_fix(path)


def test_a_version_is_switched_in_its_helper_or_not_at_all(tree):
    tree.add("lib", "1.0")
    assert "local_lib = '1.0'" in tree.fixed(tree.add("new", "1", CORE, "('lib', local_lib)", code="local_lib = '0.9'"))
    shared = "local_lib = '0.9'\nconfigopts = '--lib=' + local_lib"
    tree.advice_without_fix(tree.add("new", "1", CORE, "('lib', local_lib)", code=shared))


def test_a_wrapper_is_not_passed_to_agree_with_a_file_that_does(tree):
    tree.add_javas()
    tree.add("Java", "17.0.1", SYSTEM)
    tree.add("tool", "3", SYSTEM, "('Java', '17.0.1')")
    tree.advice_without_fix(tree.add("new", "1", SYSTEM, "('Java', '17'),\n('tool', '3')"))


def test_a_version_that_the_file_name_follows_is_not_lengthened(tree):
    tree.add("Perl", "5.42.0")
    path = tree.add("new", "1", CORE, "('Perl', '5.42')", "-Perl-%(perlver)s", named="-GCCcore-15.2.0-Perl-5.42")
    assert "named for Perl 5.42" in tree.advice_without_fix(path)


def test_a_toolchain_of_a_site_keeps_the_pins_of_its_parts(tree):
    for toolchain in (SYSTEM, CORE):
        tree.add("linker", "2", toolchain)
    path = tree.add("sitechain", "1", SYSTEM, "('linker', '2', '', ('GCCcore', '15.2.0'))", easyblock="Toolchain")
    assert tree.findings(path) == []


@pytest.mark.parametrize(
    ("toolchain", "safety"),
    [(FOSS, "safe"), (Toolchain("sitechain", "1"), "unsafe"), (Toolchain("gompic", "1"), "unsafe")],
)
def test_dropping_a_pin_is_safe_only_in_a_hierarchy_that_is_known_whole(tree, toolchain, safety):
    tree.add("gompic", "1", SYSTEM, "('GCC', '15.2.0'), ('gcccuda', '1')", easyblock="Toolchain")
    tree.add("sitechain", "1", SYSTEM, "('GCC', '15.2.0')", easyblock="Toolchain")
    tree.add("lib", "1", toolchain)
    path = tree.add("app", "1", toolchain, f"('lib', '1', '', {tuple(toolchain)})")
    (finding,) = tree.findings(path, rules="hardcoded-toolchain")
    assert finding["fix"] == {"title": "Drop the pin", "safety": safety}


def test_a_version_that_only_a_sister_toolchain_has_is_the_one_to_add(tree):
    gfbf = Toolchain("gfbf", "2026.1")
    tree.add(*gfbf, SYSTEM, "('GCC', '15.2.0')")
    tree.add("arrays", "1.0", gfbf)
    tree.add("user", "1", gfbf, "('arrays', '1.0')")
    path = tree.add("new", "1", Toolchain("gompi", "2026.1"), "('arrays', '1.1')")
    assert "('arrays', '1.0')" in tree.fixed(path)
    assert "move this file up to foss/2026.1" in tree.advice_without_fix(path)


def test_a_second_version_that_is_another_variant_is_left_to_the_author(tree):
    tree.add("lib", "1.0")
    tree.add("lib", "0.9", suffix="-int32")
    tree.add_users("('lib', '1.0')")
    assert "`alt_dep_versions`" in tree.advice_without_fix(tree.add("new", "1", CORE, "('lib', '0.9', '-int32')"))


@pytest.mark.parametrize(("comment", "count"), [("", 1), ("  # the kernels need it", 0)])
def test_a_cuda_behind_the_generation_is_mentioned(tree, comment, count):
    tree.add("CUDA", "12.8", SYSTEM)
    tree.add_users(CUDA, 3, "-CUDA-13.0")
    path = tree.add("new", "1", CORE, f"('CUDA', '12.8', '', SYSTEM),{comment}", "-CUDA-12.8")
    assert [one["severity"] for one in tree.findings(path)] == ["hint"] * count


def test_a_forgotten_language_suffix_is_written_as_the_template(tree):
    tree.add("R", "4.6.1")
    tree.add("genes", "3", CORE, "('R', '4.6.1')", "-R-4.6.1")
    assert "('genes', '3', '-R-%(rver)s')" in tree.fixed(tree.add("new", "1", CORE, "('R', '4.6.1'), ('genes', '3')"))


def test_an_old_version_of_like_named_software_is_not_swapped_for_this_one(tree):
    tree.add("libseeker", "1.5.5")
    tree.add("libseek", "2.2.0", OLD_CORE)
    assert "`libseek`" in tree.advice_without_fix(tree.add("new", "1", CORE, "('libseeker', '2.2.0')"))


def test_a_binding_in_a_bundle_does_not_stand_for_the_library(tree):
    tree.add("squeeze", "1.0", OLD_CORE)
    tree.add("Python-bundle", "1", code="exts_list = [('squeeze', '4.0')]", easyblock="PythonBundle")
    assert "Add one" in tree.advice_without_fix(tree.add("new", "1", CORE, "('squeeze', '1.0')"))


def test_software_that_is_always_built_higher_up_takes_the_file_along(tree):
    tree.add("solver", "1", Toolchain("gompi", "2025b"))
    assert "up to gompi/2026.1" in tree.advice_without_fix(tree.add("new", "1", CORE, "('solver', '1')"))


@pytest.mark.parametrize("is_habit", [False, True])
def test_a_redundant_binutils_is_told_by_default_only_where_it_is_new(tree, is_habit):
    gcc, line = Toolchain("GCC", "15.2.0"), "builddependencies = [('binutils', '2.45')]"
    tree.add("binutils", "2.45")
    tree.add(*gcc, SYSTEM, "('GCCcore', '15.2.0'), ('binutils', '2.45', '', ('GCCcore', '15.2.0'))")
    tree.add("new", "0.9", gcc, code=line if is_habit else "")
    result = tree.run("check", "--format", "json", tree.add("new", "1", gcc, code=line))
    assert ("redundant-binutils" in result.stdout) is not is_habit
