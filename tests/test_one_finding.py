"""Where two rules, or two shapes of one, see the same cause, only one of them speaks."""

import json

import pytest

from tests.support import completed

SOURCES = "source_urls = ['https://example.org']\nsources = [SOURCE_TAR_GZ]\n"
CMAKE = "easyblock = 'CMakeMake'\n"
BUNDLE = "easyblock = 'PythonBundle'\n"
# The code, the rule that reports it, and the one that could.
CAUSES = {
    "version of None": ("dependencies = [('zlib', None)]", "unresolved-dependency", "wrong-type"),
    "version left out": ("dependencies = [('zlib',)]", "unresolved-dependency", "wrong-type"),
    "version glued on": ("dependencies = [('zlib' '1.3.1',)]", "missing-comma", "unresolved-dependency"),
    "generator": (
        CMAKE + SOURCES + "builddependencies = [('CMake', '3.29.3')]\nconfigopts = '-G Ninja'",
        "managed-option",
        "missing-build-dependency",
    ),
    "empty version": ("dependencies = [('zlib', '')]", "unresolved-dependency", "wrong-type"),
    "no sources": ("sanity_check_commands = ['demo -h']", "missing-source-location", "nothing-installed"),
    "only addresses": ("source_urls = ['https://example.org']", "missing-source-location", "nothing-installed"),
    "account spelled out": (
        "github_account = 'acme'\nsource_urls = ['https://github.com/acme/%(name)s/archive']\nsources = ['v1.tar.gz']",
        "source-constant",
        "template-leftover",
    ),
    "paths of an extension": (
        BUNDLE + "exts_list = [('cog', '1', {'sanity_check_paths': {'files': [['a', 'b']], 'dirs': []}})]",
        "ineffective-setting",
        "malformed-sanity-paths",
    ),
    "command with options": (CMAKE + "configopts = './configure --enable-x'", "faulty-option", "faulty-option"),
    "placeholder as prefix": ("configopts = '--prefix=/path/to/demo'", "change-to-host", "faulty-option"),
    "prefix for another tool": (CMAKE + "configopts = '--prefix=/usr'", "faulty-option", "change-to-host"),
    "folder as source": ("sources = ['https://example.org/extras/']", "malformed-url", "wrong-easyblock"),
    "no SCons": ("easyblock = 'SCons'\n" + SOURCES, "missing-build-dependency", "missing-language"),
}


def findings(ecreview, path, *rules):
    found = json.loads(ecreview("check", "--format", "json", path.name, cwd=path.parent).stdout)["findings"]
    return [one for one in found if one["rule"] in rules]


def write(folder, version, code):
    path = folder / f"demo-{version}-GCC-13.3.0.eb"
    path.write_text(completed(f"version = '{version}'\n{code}\n").replace("example.org/demo", "demo.test"))
    return path


@pytest.mark.parametrize("cause", CAUSES)
def test_one_cause_gives_one_finding(ecreview, tmp_path, cause):
    code, speaker, rival = CAUSES[cause]
    found = findings(ecreview, write(tmp_path, "1.0", code), speaker, rival)
    if rival == "malformed-sanity-paths":  # which may still advise, but not foretell a failure
        found = [one for one in found if one["rule"] == speaker or one["severity"] != "hint"]
    assert [one["rule"] for one in found] == [speaker]


@pytest.mark.parametrize("paths", ["", "sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}\n"])
def test_the_commands_of_siblings_are_asked_for_once(ecreview, tmp_path, paths):
    for version in ("1.0", "1.1"):
        write(tmp_path, version, f"{SOURCES}{paths}sanity_check_commands = ['demo --help']")
    found = findings(ecreview, write(tmp_path, "1.2", SOURCES + paths), "missing-sanity-commands", "sibling-drift")
    assert [one["rule"] for one in found] == ["missing-sanity-commands"]
