"""Names that merged files use, and the installed EasyBuild lacks."""

import os
import shutil

import pytest

from tests.git_repository import GitRepository, easyconfig, path_of
from tests.support import LARGE_RUN

RULES = "parameters,broken-template"
NOTE = "Upgrade easybuild-framework"
STAGES = "warm_up_stages = 2"
GIT = "{'url': 'https://example.org', 'repo_name': 'demo', 'tag': 'v1', 'shallow_since': '2020'}"
USES = {
    "parameter": (None, STAGES),
    "parameter that is read": (None, f"{STAGES}\nbuildopts = 'STAGES=%s' % warm_up_stages"),
    "parameter of another easyblock": (None, "srcdir = 'src'"),
    "option of an extension": (None, "exts_defaultclass = 'RPackage'\nexts_list = [('a', '1', {'warm_up_stages': 2})]"),
    "template": (None, "configopts = '--with-zig=%(zigver)s'"),
    "constant": (None, "source_urls = [FORGEJO_SOURCE]"),
    "source key": (None, "sources = [{'filename': 'a.tar.gz', 'mirror_policy': 'first'}]"),
    "git_config key": (None, f"sources = [{{'filename': 'a.tar.gz', 'git_config': {GIT}}}]"),
    "patch key": (None, "patches = [{'name': 'a.patch', 'fuzz': 0}]"),
    "toolchain option": (None, "toolchainopts = {'sanitize': True}"),
    "easyblock": (("'ConfigureMake'", "'ZigBuild'"), ""),
    "toolchain": (("'GCC'", "'zigcc'"), ""),
    "module class": (("'tools'", "'robotics'"), ""),
}


def using(name, extra=STAGES, version="1.0", change=None):
    text = easyconfig(name, version, extra=extra).replace(*change or ("", ""))
    is_other_toolchain = change is not None and change[0] == "'GCC'"
    return {path_of(name, version).replace("GCC", "zigcc" if is_other_toolchain else "GCC"): text}


@pytest.fixture
def upstream(tmp_path):
    return GitRepository.like_upstream(tmp_path)


@pytest.fixture
def check(ecreview):
    return lambda *arguments, **options: ecreview("check", "--select", RULES, *arguments, **options)


def is_let_pass(result):
    assert result.returncode in (0, 1), result.stderr
    assert result.stderr.count(NOTE) == 1 - result.returncode, result.stdout + result.stderr
    return result.returncode == 0


@pytest.mark.parametrize("kind", USES)
def test_what_a_merged_file_uses_is_neither_reported_nor_fixed(upstream, check, kind):
    change, extra = USES[kind]
    ((path, text),) = using("demo", extra, change=change).items()
    upstream.write({path: text})
    assert not is_let_pass(check(path))
    upstream.write({path: None})
    upstream.commit(using("earlier", extra, change=change))
    upstream.write({path: text})
    assert is_let_pass(check("--fix", "--unsafe-fixes", path))
    assert (upstream.top / path).read_text() == text


def test_a_checkout_from_before_this_major_release_is_no_precedent(upstream, check):
    upstream.commit({**using("earlier"), "easybuild/easyconfigs/e/EasyBuild/EasyBuild-3.4.1.eb": ""})
    upstream.write(using("demo"))
    assert not is_let_pass(check(path_of()))


def test_an_easyblock_that_only_the_name_implies(upstream, check):
    unnamed = ("easyblock = 'ConfigureMake'\n\n", "")
    upstream.commit(using("demo", "", "0.9", unnamed))
    upstream.write(using("demo", "", "1.0", unnamed))
    assert is_let_pass(check(path_of()))


def test_a_merged_file_is_its_own_precedent(upstream, check):
    upstream.commit(using("demo"))
    assert is_let_pass(check(path_of()))
    upstream.write(using("demo", f"{STAGES}\nconfigopts = '--quiet'"))
    assert is_let_pass(check(path_of()))
    assert is_let_pass(check("--base", "develop"))


def test_a_run_over_the_whole_tree_tells_merged_files_from_others(upstream, ecreview):
    upstream.commit(using("demo"))
    upstream.write({**using("one", "cool_down = 1"), **using("two", "cool_down = 1")})
    result = ecreview("check", "--select", "unused-variable", "--format", "concise")
    assert result.stdout.count("`cool_down`") == 2 and "warm_up" not in result.stdout
    assert result.stderr.count(NOTE) == 1 and "`warm_up_stages`" in result.stderr


def test_the_files_of_a_branch_do_not_vouch_for_each_other(upstream, check):
    upstream.branch()
    upstream.commit({**using("one"), **using("two")})
    upstream.commit(using("demo"))
    for arguments in ([path_of()], ["--base", "develop"], ["--base", "HEAD~1"]):
        assert not is_let_pass(check(*arguments))
    upstream.git("branch", "--delete", "--force", "develop")
    assert not is_let_pass(check("--base", "HEAD~2"))
    assert not is_let_pass(check(*map(path_of, ("demo", "one", "two"))))


def test_a_change_on_the_main_branch_itself_is_not_merged(upstream, check):
    upstream.git("update-ref", "refs/remotes/origin/develop", "HEAD")
    upstream.commit({**using("one"), **using("demo")})
    assert not is_let_pass(check(path_of()))
    upstream.git("update-ref", "-d", "refs/remotes/origin/develop")
    assert not is_let_pass(check("--base", "HEAD~1"))


@pytest.mark.parametrize("option", ["'source_templ': 'a.zip'", "'extract_cmd': 'unzip %s'"])
def test_a_merged_mistake_that_easybuild_ignores_is_no_precedent(upstream, check, option):
    extra = f"exts_defaultclass = 'RPackage'\nexts_list = [('a', '1', {{{option}}})]"
    upstream.commit({**using("demo", extra), **using("one", extra), **using("two", extra)})
    assert not is_let_pass(check(path_of()))


def test_a_parameter_of_one_easyblock_is_no_precedent_for_another(upstream, check):
    upstream.commit(using("earlier", "srcdir = 'src'"))
    upstream.write(using("demo", "srcdir = 'src'", change=("'ConfigureMake'", "'Tarball'")))
    assert not is_let_pass(check(path_of()))


def test_an_option_of_one_toolchain_is_no_precedent_for_another(upstream, check):
    extra = "toolchainopts = {'usempi': True}"
    others = {path_of(f"a{n}"): easyconfig(f"a{n}", extra=extra).replace("'GCC'", "'GCCcore'") for n in range(50)}
    upstream.commit(others)
    upstream.write(using("demo", extra))
    assert not is_let_pass(check(path_of()))
    upstream.commit({**using("zebra", extra), path_of(): None})
    upstream.write(using("demo", extra))
    assert is_let_pass(check(path_of()))


def test_a_new_toolchain_finds_dependencies_through_its_new_parts(upstream, ecreview):
    def toolchain(name, parts):
        text = easyconfig(name, "2030a", parts).replace("ConfigureMake", "Toolchain")
        return {
            f"easybuild/easyconfigs/z/{name}/{name}-2030a.eb": text.replace(
                "{'name': 'GCC', 'version': '13.3.0'}", "SYSTEM"
            )
        }

    def built_with(name, software, dependencies=()):
        text = easyconfig(software, dependencies=dependencies).replace("'GCC'", f"'{name}'").replace("13.3.0", "2030a")
        return {path_of(software).replace("GCC-13.3.0", f"{name}-2030a"): text}

    compiler, mpi = "('zig-compilers', '2030a')", "('mpi', '1.0', '', ('zig-compilers', '2030a'))"
    upstream.commit({**toolchain("zig-compilers", ["('GCC', '13.3.0')"]), **toolchain("zompi", [compiler, mpi])})
    upstream.commit({**built_with("zig-compilers", "mpi"), **built_with("zompi", "earlier"), **using("low", "")})
    files = built_with("zompi", "demo", ["('mpi', '1.0')", "('low', '1.0')"])
    upstream.write(files)
    assert is_let_pass(ecreview("check", "--select", "unresolved-dependency,invalid-value", *files))


def test_without_git_the_files_outside_the_run_or_as_unpacked_count(upstream, check):
    shutil.rmtree(upstream.top / ".git")
    upstream.write({**using("demo"), **using("other")})
    assert is_let_pass(check(path_of()))
    assert not is_let_pass(check(path_of(), path_of("other")))
    assert NOTE in check().stderr
    for name in (path_of(), "test/easyconfigs/easyconfigs.py"):
        os.utime(upstream.top / name, (10**9, 10**9))
    assert is_let_pass(check(path_of(), path_of("other")))


@pytest.mark.parametrize(
    ("extra", "programs", "is_newer"),
    [
        (STAGES, ["one", "two", "three"], True),
        (STAGES, ["one", "one", "one"], False),
        ("configopt = '--quiet'", ["one", "two", "three"], False),
        ("libs = 'z'\nconfigopts = '--with=' + libs", ["one", "two", "three"], False),
    ],
)
def test_a_site_needs_several_programs_and_no_likeness_to_a_typo(tmp_path, check, extra, programs, is_newer):
    site = GitRepository(tmp_path)
    site.git("init", "--quiet", "--initial-branch=main")
    for version, program in enumerate(programs):
        site.commit(using(program, extra, f"{version}.0"))
    site.write(using("demo", extra))
    assert is_let_pass(check(path_of())) == is_newer


def test_a_helper_that_a_site_has_left_behind_in_some_files_is_no_parameter(tmp_path, check):
    site = GitRepository(tmp_path)
    site.git("init", "--quiet", "--initial-branch=main")
    for program in ("one", "two", "three"):
        site.commit({**using(program), **using(program, USES["parameter that is read"][1], "2.0")})
    site.write(using("demo"))
    assert not is_let_pass(check(path_of()))


def test_a_site_learns_from_a_checkout_on_its_robot_path(tmp_path, check):
    GitRepository.like_upstream(tmp_path / "upstream").commit(using("earlier"))
    GitRepository(tmp_path / "site").write(using("demo"))
    assert not is_let_pass(check("site"))
    assert is_let_pass(check("--robot-paths", "upstream/easybuild/easyconfigs", "site"))


def test_workers_and_stored_results_give_one_note_and_follow_a_merge(upstream, ecreview):
    upstream.commit({path_of("many", f"1.{n}"): easyconfig("many", f"1.{n}") for n in range(LARGE_RUN)})
    upstream.branch()
    upstream.commit({**using("demo"), **using("other")})
    arguments = ("check", "--select", "unused-variable", "--jobs", "2")
    assert [is_let_pass(ecreview(*arguments)) for _ in range(2)] == [False, False]
    upstream.git("branch", "--force", "develop")
    assert [is_let_pass(ecreview(*arguments)) for _ in range(2)] == [True, True]
