"""Unsafe fixes of patches, checksums and constants write what a maintainer would, or nothing."""

import hashlib
import json

import pytest

from ecreview.repository.flake8_settings import writes_unlisted_constant
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span
from tests.git_repository import GitRepository, easyconfig, path_of
from tests.support import completed

SOURCE, OTHER = "1a" * 32, "2b" * 32
FIRST, SECOND = (hashlib.sha256(text).hexdigest() for text in (b"first", b"second"))
SOURCES = "sources = [SOURCE_TAR_GZ]\n"


@pytest.fixture
def mend(ecreview, tmp_path):
    """The messages, and the file after the unsafe fixes."""

    def run(snippet, files, rules="missing-patch,missing-checksum,invalid-checksum"):
        path = tmp_path / "d/demo/demo-1.0-GCC-13.3.0.eb"
        for name, content in {**files, path.name: completed(snippet)}.items():
            (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (path.parent / name).write_text(content)
        found = json.loads(ecreview("check", "--select", rules, "--format", "json", path).stdout)["findings"]
        assert not any(one["fix"] and one["fix"]["safety"] == "safe" for one in found)
        assert ecreview("check", "--select", rules, "--fix", "--unsafe-fixes", path).returncode < 2
        return " ".join(one["message"] for one in found), path.read_text()

    return run


@pytest.mark.parametrize(
    ("checksums", "files"),
    [
        ([SOURCE, OTHER], {"demo-0.9_flags.patch": "first"}),
        ([SOURCE, {"demo-1.0_flags.patch": OTHER}], {"demo-0.9_flags.patch": "first"}),
        ([SOURCE, ("md5", "3c" * 16)], {"demo-1.0_flag.patch": "first"}),
        ([SOURCE, OTHER], {"../../o/other/demo-1.0_flags.patch": "first"}),
        ([], {"demo-0.9_flags.patch": "first", "checksums.json": json.dumps({"demo-1.0_flags.patch": OTHER})}),
        ([], {"demo-0.8_flags.patch": "first", "demo-0.9_flags.patch": "second"}),
        ([], {"demo-3.0_flags.patch": "first"}),
        ([], {"demo-1.0_flags2.patch": "first"}),
    ],
)
def test_another_patch_is_neither_advised_nor_written(mend, checksums, files):
    snippet = f"{SOURCES}patches = ['demo-1.0_flags.patch']\nchecksums = {checksums}\n"
    said, fixed = mend(snippet, files, "missing-patch")
    assert "Add the file" in said or not said  # a site's robot path may have the namesake
    assert fixed == completed(snippet)


def test_the_checksum_singles_out_the_patch(mend):
    snippet = f"{SOURCES}patches = ['demo-1.0_flags.patch']\n"
    snippet += f"checksums = [\n    '{SOURCE}',\n    {{'demo-1.0_flags.patch': '{SECOND}'}},\n]\n"
    said, fixed = mend(snippet, {"demo-0.9_flags.patch": "first", "use-cflags.patch": "second"})
    assert "write `use-cflags.patch`" in said
    assert fixed == completed(snippet.replace("demo-1.0_flags", "use-cflags"))


def test_a_dict_for_two_files_is_split(mend):
    start = f"{SOURCES}patches = ['a.patch']\nchecksums = ["
    source, patch = f"'demo-1.0.tar.gz': '{SOURCE}'", f"'a.patch': '{FIRST}'"
    said, fixed = mend(f"{start}{{\n    {patch},\n    {source}\n}}]\n", {"a.patch": "first"})
    assert "an entry of its own" in said
    assert fixed == completed(f"{start}\n    {{{source}}},\n    {{{patch}}},\n]\n")


@pytest.mark.parametrize(
    "lines",
    [
        f"patches = ['a.patch']\nchecksums = [\n    ('{SOURCE}',\n     '{FIRST}'),\n]",
        f"patches = ['a.patch']\nchecksums = [{{'demo-1.0.tar.gz': '{SOURCE}',  # ours\n'a.patch': '{FIRST}'}}]",
        f"patches = ['a.patch', 'a.patch']\nchecksums = [\n    '{SOURCE}',\n    '{FIRST}',\n]",
        f"patches = ['a.patch']\nchecksums = [\n    {{'demo-1.0.tar.gz': '{SOURCE}',\n     'a.patch': '{FIRST}'}},\n"
        f"    {{'old.patch': '{OTHER}'}},\n]",
        f"data_sources = ['b.tar.gz']\nchecksums = 2 * [\n    {{'demo-1.0.tar.gz': '{SOURCE}'}},\n]",
        f"checksums = [\n    '{OTHER}',\n    '{SOURCE}',\n]",
        f"checksums = [\n    {{'demo-1.0.tar.gz': '{OTHER}'}},\n    {{'demo-1.0.tar.gz': '{SOURCE}'}},\n]",
        f"checksums = [{{'demo-1.0.zip': '{SOURCE}'}}]",
    ],
)
def test_no_entry_is_written_twice_or_chosen_by_guess(mend, lines):
    said, fixed = mend(f"{SOURCES}{lines}\n", {"a.patch": "first"})
    assert said
    assert fixed == completed(f"{SOURCES}{lines}\n")


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("postinstallcmds = ['cp %(builddir)s/0a1b2c3.tar.gz %(installdir)s']\n", {}),
        ("", {"checksums.json": json.dumps({"0a1b2c3.tar.gz": SOURCE})}),
    ],
)
def test_a_source_keeps_a_name_that_is_used_elsewhere(ecreview, tmp_path, line, files):
    for name, content in {**files, "demo.eb": completed(f"sources = ['0a1b2c3.tar.gz']\n{line}")}.items():
        (tmp_path / name).write_text(content)
    (finding,) = json.loads(ecreview("check", "--select", "commit-named-source", "--format", "json").stdout)["findings"]
    assert finding["fix"] is None


SPELLED_OUT = """\
source_urls = ['https://ftpmirror.gnu.org/gnu/%(namelower)s', 'https://github.com/ours/demo/archive']
sources = ['%(name)s-%(version)s.tar.gz', 'v%(version)s.zip']

buildopts = 'libdemo.so'

modextrapaths = {'CPATH': 'include/demo'}"""
CONSTANTS = {"GITHUB_SOURCE", "SOURCE_TAR_GZ", "V_VERSION_ZIP", "SHLIB_EXT", "MODULE_LOAD_ENV_HEADERS"}


@pytest.mark.parametrize("is_upstream", [True, False])
def test_only_the_constants_of_the_checkout_are_written(ecreview, tmp_path, is_upstream):
    checkout = GitRepository.like_upstream(tmp_path)
    checkout.write({} if is_upstream else {"test/easyconfigs/easyconfigs.py": None})
    arguments = ("check", "--profile", "strict", "--select", "templates,module-path", path_of())
    for listed in (CONSTANTS, {"SYSTEM", "SOURCE_TAR_GZ"}):
        settings = "[flake8]\nbuiltins =\n    # ours\n" + "".join(f"    {name},\n" for name in sorted(listed))
        checkout.write({"setup.cfg": settings, path_of(): easyconfig(extra=SPELLED_OUT)})
        left = ecreview(*arguments, "--fix", "--unsafe-fixes").stdout
        assert {name for name in CONSTANTS if name in (tmp_path / path_of()).read_text()} == CONSTANTS & listed
        assert not any(name in left for name in CONSTANTS - {"MODULE_LOAD_ENV_HEADERS"})


def test_no_family_writes_an_unlisted_constant(ecreview, tmp_path):
    checkout = GitRepository.like_upstream(tmp_path)
    text = easyconfig().replace("{'name': 'GCC', 'version': '13.3.0'}", "{'name': 'system', 'version': 'system'}")
    for listed, is_written in (("SHLIB_EXT", False), ("SYSTEM", True)):
        checkout.write({"setup.cfg": f"[flake8]\nbuiltins = {listed}\n", path_of(): text})
        ecreview("check", "--profile", "strict", "--select", "dummy-toolchain", "--fix", "--unsafe-fixes", path_of())
        assert ("SYSTEM" in (tmp_path / path_of()).read_text()) == is_written


@pytest.mark.parametrize(
    ("old", "new", "is_refused"),
    [
        ("'a'", "SHLIB_EXT", True),
        ("'a'", "f'a.{SHLIB_EXT}'", True),
        ("'a'", "'SHLIB_EXT'  # SHLIB_EXT", False),
        ("a", "SHLIB_EXT", False),
        ("'a', ARCH", "ARCH, 'a'", False),
        ("'a'", "SYSTEM", False),
    ],
)
def test_a_word_in_a_string_is_no_use_of_a_constant(knowledge, tmp_path, old, new, is_refused):
    files = Files({str(tmp_path / "setup.cfg"): Blob(b"[flake8]\nbuiltins = SYSTEM\n")})
    repository = Repository([Root(str(tmp_path))], knowledge, files, Cache(None))
    source = SourceFile(str(tmp_path / "demo.eb"), b"x = ['a', ARCH]\n")
    edit = Edit(Span(source.text.index(old), source.text.index(old) + len(old)), new)
    assert writes_unlisted_constant(repository, source, [edit]) == is_refused


@pytest.mark.parametrize(
    ("options", "flag", "expected"),
    [
        ("", "RELEASE", "configopts = '-DA=1'"),
        ("toolchainopts = {'debug': True}\n", "Release", "build_type = 'Release'"),
    ],
)
def test_the_build_type_stays_what_it_was(mend, options, flag, expected):
    snippet = f"easyblock = 'CMakeMake'\n{options}configopts = '-DCMAKE_BUILD_TYPE={flag} -DA=1'\n"
    _, fixed = mend(snippet, {}, "managed-option")
    assert expected in fixed
    assert ("build_type" in fixed) == bool(options)


def other_software(name, snippet):
    return {
        f"../../{name[0]}/{name}/{name}-2.0-GCC-13.3.0.eb": completed(f"name = '{name}'\nversion = '2.0'\n{snippet}")
    }


ADDRESS = "source_urls = ['https://example.org/files']\n"
SQUEEZE = other_software("squeeze", f"{ADDRESS}{SOURCES}checksums = ['{OTHER}']\n")


def test_a_known_checksum_is_added_below_the_sources(mend):
    _, text = mend(f"{ADDRESS}sources = ['squeeze-2.0.tar.gz']\n\nmoduleclass = 'lib'\n", SQUEEZE)
    assert f"sources = ['squeeze-2.0.tar.gz']\nchecksums = ['{OTHER}']\n" in text


def test_a_known_checksum_that_is_listed_already_is_not_added_again(mend):
    _, text = mend(f"{ADDRESS}sources = [SOURCE_TAR_GZ, 'squeeze-2.0.tar.gz']\nchecksums = ['{OTHER}']\n", SQUEEZE)
    assert text.count(OTHER) == 1


def test_a_file_of_that_name_from_elsewhere_tells_nothing(mend):
    messages, text = mend("source_urls = ['https://example.org/fork']\nsources = ['squeeze-2.0.tar.gz']\n", SQUEEZE)
    assert OTHER not in messages + text


@pytest.mark.parametrize(
    ("rule", "snippet", "sibling", "is_shown"),
    [
        ("insecure-url", "homepage = 'http://github.com/example/demo'\n", "", True),
        ("insecure-url", "homepage = 'http://example.org/demo'\n", "", False),
        ("insecure-url", f"homepage = 'http://example.org/demo'\n{ADDRESS}", "", True),
        ("commit-named-source", "sources = ['0a1b2c3.tar.gz']\n", "", True),
        ("commit-named-source", "sources = ['0a1b2c3.tar.gz']\n", "sources = ['4e1f07c.tar.gz']\n", False),
    ],
)
def test_the_default_profile_has_the_hints_that_get_acted_on(ecreview, tmp_path, rule, snippet, sibling, is_shown):
    (tmp_path / "demo-1.0-GCC-13.3.0.eb").write_text(completed(snippet))
    if sibling:
        (tmp_path / "demo-0.9-GCC-13.3.0.eb").write_text(
            completed(f"version = '0.9'\n{sibling}checksums = ['{OTHER}']\n")
        )
    result = ecreview("check", "--format", "json", "demo-1.0-GCC-13.3.0.eb")
    assert (rule in [finding["rule"] for finding in json.loads(result.stdout)["findings"]]) == is_shown
