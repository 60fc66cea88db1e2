"""The lists of exceptions in upstream's test suite, which pull requests add to."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecreview.knowledge.tables import table
from ecreview.repository.patterns import matches
from ecreview.repository.suite_reading import read_lists
from tests.git_repository import GitRepository, easyconfig, path_of
from tests.strict_github import Pull, StrictGitHub
from tests.support import LARGE_RUN

SUITE = "test/easyconfigs/easyconfigs.py"
PLACES = table("exceptions")["lists"]
PATHS = "sanity_check_paths = {\n    'files': ['bin/%(name)s'],\n    'dirs': [],\n}\n"
SOURCES = "sources = ['demo.tar.gz']"


def suite(function, *lines):
    body = "".join(f"        {line}\n" for line in lines)
    return f"raise SystemExit('executed')\n\n\nclass EasyConfigTest(TestCase):\n    def {function}(self):\n{body}"


def changed(*replacements, **parts):
    text = easyconfig(**parts)
    for old, new in replacements:
        text = text.replace(old, new)
    return text


BUNDLE = changed(("ConfigureMake", "Bundle"), (PATHS, ""))
ON_CORE = changed(("'GCC'", "'GCCcore'"), extra=SOURCES)
PYTHON = ("ConfigureMake", "PythonPackage")
SANITY, DOWNLOADS = "test_pr_sanity_check_paths", "test_downloadable_or_instructions"
PACKAGES, EACH = "test_pr_python_packages", "template_easyconfig_test"


@pytest.mark.parametrize(
    ("rule", "text", "function", "code", "member"),
    [
        ("missing-sanity-paths", BUNDLE, SANITY, "bundles_whitelist = ['GCC', %s]", "demo"),
        ("missing-sanity-paths", BUNDLE, SANITY, "whitelist = [%s]", "Bundle"),
        ("missing-binutils", ON_CORE, EACH, "non_build_blocks = ['JAR', %s]", "ConfigureMake"),
        ("missing-binutils", ON_CORE, EACH, "non_build_soft = [%s]", "demo"),
        ("missing-source-location", ON_CORE, DOWNLOADS, "if ec['name'] in ['a', %s]: continue", "demo"),
        ("missing-source-location", ON_CORE, DOWNLOADS, "if ec['easyblock'] in [%s]: continue", "ConfigureMake"),
        ("missing-checksum", ON_CORE, "test_pr_sha256_checksums", "whitelist = [%s]", r"demo-1\..*"),
        ("insecure-url", changed(("https", "http")), "test_pr_https", "whitelist = [%s]", "dem"),
        ("insecure-url", changed(("https", "http")), "test_pr_https", "url_whitelist = [%s]", "http://example.org"),
        (
            "language-versionsuffix",
            easyconfig(dependencies=["('Python', '2.7.18')"]),
            PACKAGES,
            "exception_python_suffix = [%s]",
            "demo",
        ),
        (
            "python-install-check-off",
            changed(PYTHON, extra="sanity_pip_check = False"),
            PACKAGES,
            "whitelist_pip_check = [%s]",
            "demo.*",
        ),
        (
            "python-install-check-off",
            changed(PYTHON, extra="use_pip = None"),
            PACKAGES,
            "whitelist_pip = [%s]",
            "demo-.*",
        ),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_rule_follows_the_checkouts_list(tmp_path, ecreview, rule, text, function, code, member):
    upstream = GitRepository.like_upstream(tmp_path)
    for listed, is_found in (("other", True), (member, False)):
        upstream.write({path_of(): text, SUITE: suite(function, code % repr(listed))})
        result = ecreview("check", "--select", rule, "--format", "json", path_of())
        assert [one["rule"] for one in json.loads(result.stdout)["findings"]] == [rule] * is_found


@pytest.mark.parametrize(
    ("function", "lines", "name", "rows"),
    [
        (SANITY, ["bundles_whitelist = ('a',) + ('b', f())", "bundles_whitelist += ['c']"], "bundles", ["a", "b", "c"]),
        (SANITY, ["bundles_whitelist: set = {'a'}", "bundles_whitelist.add('b')"], "bundles", ["a", "b"]),
        (SANITY, ["more = ['a']", "renamed = [*more, 'b']", "ok = ec['name'] in renamed"], "bundles", ["a", "b"]),
        ("moved", ["bundles_whitelist = ['a']"], "bundles", ["a"]),
        (SANITY, ["bundles_whitelist = []"], "bundles", []),
        (SANITY, ["bundles_whitelist = load()"], "bundles", None),
        ("moved", ["whitelist = ['a']"], "easyblocks_without_sanity", None),
        (
            DOWNLOADS,
            ["if ec['name'] in ['a'] or ec.name == 'b': continue", "if ec['name'] == 'c': fail()"],
            "software_without_sources",
            ["a", "b"],
        ),
        (
            "check_dep_vars",
            ["filter_variants = [('a', '-x'), (['b', 'c'], ('-y', True)), 7, ('d',)]"],
            "side",
            [["a", "-x"], ["b", "-y*"], ["c", "-y*"]],
        ),
        (
            "check_dep_vars",
            [
                "alt_dep_versions = {'a': [('1', ['x'])], 'b': f(), 'c': ('2', ['y'])}",
                "alt_dep_versions['a'].append(('3', ['z']))",
            ],
            "permitted",
            [["a", "1", "x"], ["c", "2", "y"], ["a", "3", "z"]],
        ),
        (
            "check_dep_vars",
            ["multiple_allowed_variants = [('a', 'b')]", "if dep == 'c' and n: ok = ec.startswith('d-%s' % version)"],
            "file_prefixes",
            [["a", "b-{version}-"], ["c", "d-{version}"]],
        ),
        ("check_dep_vars", ["if dep in ['a']: f()", "if dep in ['Java', 'b']: f()"], "wrapped", ["Java", "b"]),
    ],
)
def test_a_list_is_found_however_it_is_written(function, lines, name, rows):
    (key,) = (key for key in PLACES if key.startswith(name))
    assert read_lists(suite(function, *lines).encode(), PLACES).get(key) == rows


@pytest.mark.parametrize("content", [b"def (", b"\xff\0", b"x = " + b"[" * 9000, b"x = 1" + b"+1" * 90000], ids=len)
def test_a_broken_suite_has_no_lists(content):
    assert read_lists(content, PLACES) == {}


def test_a_list_that_doubles_itself_stays_small():
    lines = ["non_build_soft = ['a']", *["non_build_soft = [*non_build_soft, *non_build_soft] + non_build_soft"] * 99]
    assert set(read_lists(suite(EACH, *lines).encode(), PLACES)["software_without_binutils"]) == {"a"}


ATOMS = st.sampled_from(["a", "b", ".", r"\.", "[ab]", "[^a]", r"\d", "-", "{"])
REPEATS = st.sampled_from(["", "", "?", "*", "+", "*?", "{2}", "{1,2}", "{,2}", "{2,}"])
PATTERNS = st.recursive(
    st.builds(str.__add__, ATOMS, REPEATS) | st.sampled_from(["^", "$", r"\b"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["{}{}", "{}{}", "{}|{}", "({}){}", "(?:{})?{}"]), inner, inner
    ),
    max_leaves=8,
)


@given(st.lists(st.tuples(PATTERNS, st.text("ab.1-{", max_size=8)), min_size=10))
def test_patterns_match_as_in_python(pairs):
    for pattern, text in pairs:
        assert matches(pattern, text) == bool(re.match(pattern, text))
        assert matches(pattern, text, anywhere=True) == bool(re.search(pattern, text))


@pytest.mark.parametrize(
    "pattern", ["(a+)+b", "(a|a)*b", ".*" * 100 + "b", "a?" * 99 + "b", "a{999999999}", "(", "[", "*"]
)
def test_no_pattern_backtracks_or_raises(pattern):
    assert not matches(pattern, "a" * 250, anywhere=True)


def on_core(name, version, dependencies=(), suffix=""):
    """A file of the installed release's generation 2024a."""
    extra = f"versionsuffix = '{suffix}'" if suffix else ""
    text = changed(("'GCC'", "'GCCcore'"), name=name, version=version, dependencies=dependencies, extra=extra)
    return {path_of(name, version).replace("GCC-13.3.0", f"GCCcore-13.3.0{suffix}"): text}


@pytest.mark.parametrize(
    ("empty", "filled"),
    [
        ("alt_dep_versions = {}", r"alt_dep_versions = {'zlib': [(r'9\.0', [r'demo-.*-GCCcore-1[34].*-?.*'])]}"),
        ("filter_variants = []", "filter_variants = [('zlib', '-lean')]"),
    ],
)
def test_a_pull_request_brings_its_exception_also_outside_a_checkout(tmp_path, ecreview, empty, filled):
    upstream, elsewhere = GitRepository.like_upstream(tmp_path / "upstream"), tmp_path / "elsewhere"
    elsewhere.mkdir()
    upstream.commit({SUITE: suite("check_dep_vars", empty)})
    upstream.branch()
    upstream.commit({**on_core("zlib", "9.0", suffix="-lean"), **on_core("demo", "1.0", ["('zlib', '9.0', '-lean')"])})
    with StrictGitHub(upstream.top) as github:
        github.pulls[7] = Pull("develop", "topic")
        arguments = ("check", "--select", "second-dependency-version", "--pr", "7")
        assert "already uses `zlib 1.3.1`" in ecreview(*arguments, cwd=elsewhere, env=github.environment()).stdout
        upstream.commit({SUITE: suite("check_dep_vars", filled)})
        assert ecreview(*arguments, cwd=elsewhere, env=github.environment()).returncode == 0


def test_a_pull_request_keeps_the_exceptions_that_were_merged_since(tmp_path, ecreview):
    upstream = GitRepository.like_upstream(tmp_path)
    upstream.commit({SUITE: suite(SANITY, "bundles_whitelist = ['dropped']")})
    upstream.branch()
    files = {path_of(name): BUNDLE.replace("demo", name) for name in ("added", "dropped", "since")}
    upstream.commit({**files, SUITE: suite(SANITY, "bundles_whitelist = ['added']")})
    upstream.switch("develop")
    upstream.commit({SUITE: suite(SANITY, "bundles_whitelist = ['dropped', 'since']")})
    with StrictGitHub(tmp_path) as github:
        github.pulls[7] = Pull("develop", "topic")
        result = ecreview(
            "check", "--select", "missing-sanity-paths", "--pr", "7", "--format", "json", env=github.environment()
        )
    assert [one["path"] for one in json.loads(result.stdout)["findings"]] == [path_of("dropped")]


@pytest.mark.parametrize(
    ("rule", "text", "name", "before", "after"),
    [
        ("missing-sanity-paths", BUNDLE, SUITE, suite(SANITY, "bundles_whitelist = ['demo']"), ""),
        ("undefined-name", easyconfig(extra="sources = [SOURCE_ZIP]"), "setup.cfg", None, "[flake8]\nbuiltins = A"),
        (
            "missing-patch",
            easyconfig(extra="patches = ['.old/a.patch']"),
            "easybuild/easyconfigs/d/demo/.old/a.patch",
            "A",
            None,
        ),
        ("missing-sanity-paths", BUNDLE, "ecreview.toml", "[per-path-ignores]\n'demo-*' = ['sanity']", None),
        ("missing-sanity-paths", BUNDLE, ".gitignore", "demo/", None),
    ],
    ids=["suite", "flake8", "hidden folder", "settings", "ignored"],
)
def test_stored_results_rest_on_files_outside_the_listed_folders(tmp_path, ecreview, rule, text, name, before, after):
    upstream = GitRepository.like_upstream(tmp_path / "upstream")
    upstream.commit({path_of("many", f"1.{n}"): easyconfig("many", f"1.{n}") for n in range(LARGE_RUN)})
    upstream.write({path_of(): text, **({name: before} if before else {})})
    cache = tmp_path / "cache"

    def check():
        arguments = (
            "check",
            "--select",
            rule,
            "--jobs",
            "2",
            "easybuild/easyconfigs/d",
            "easybuild/easyconfigs/m/many",
        )
        return ecreview(*arguments, cwd=upstream.top, env={"ECREVIEW_CACHE_DIR": str(cache)})

    assert check().returncode == 0
    assert list(cache.glob("results-*")) or (check().returncode == 0 and list(cache.glob("results-*")))
    upstream.write({name: after})
    assert f"[{rule}]" in check().stdout
