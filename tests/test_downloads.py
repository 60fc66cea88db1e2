"""What `eb` would fetch. The files are checked against EasyBuild's own fetch step as well."""

import pytest

from ecreview.api import downloads_of, patches_in, sources_in, split_url
from tests.support import NEEDS_LMOD, against_instances, completed, easyconfig_of

A, B, C = (digit * 64 for digit in "abc")
MIRROR = "https://sources.easybuild.io/d/demo"
PYPI = "https://pypi.python.org/packages/source"

# The file, and for each download its stored name, its addresses and its digests.
CASES = {
    "own addresses come first": (
        f"""
source_urls = ['https://top/%(version)s/', ('https://pair', 'download')]
sources = [{{'filename': 'a.tgz', 'download_filename': 'v1.tgz', 'source_urls': ['https://own?file=']}}]
patches = ['https://far/fix.patch']
checksums = [('{A}', '{B}'), {{'fix.patch': '{C}', 'other.patch': '{A}'}}]
""",
        [
            (
                "a.tgz",
                [
                    "https://own?file=v1.tgz",
                    "https://top/1.0/v1.tgz",
                    "https://pair/v1.tgz/download",
                    f"{MIRROR}/v1.tgz",
                ],
                [A, B],
            ),
            ("fix.patch", ["https://far/fix.patch"], [C]),
        ],
    ),
    "a Python package comes from PyPI": (
        "easyblock = 'PythonPackage'\nsources = [SOURCE_TAR_GZ]\n",
        [("demo-1.0.tar.gz", [f"{PYPI}/d/demo/demo-1.0.tar.gz", f"{MIRROR}/demo-1.0.tar.gz"], [])],
    ),
    "an extension is tried again with underscores": (
        f"easyblock = 'PythonBundle'\nexts_list = ['bare', ('a-b', '2', {{'checksums': ['{A}']}})]\n",
        [
            (
                "a-b-2.tar.gz",
                [
                    f"{base}/{name}-2.tar.gz"
                    for name in ("a-b", "a_b")
                    for base in (f"{PYPI}/a/a-b", f"{PYPI}/d/demo", MIRROR)
                ],
                [A],
            )
        ],
    ),
    "the first checksum is the source's even without one": (
        f"""easyblock = 'Bundle'
exts_defaultclass = 'RPackage'
exts_list = [('aa', '2', {{'nosource': True, 'patches': ['a.patch'], 'checksums': ['{A}', '{B}']}})]
""",
        [("a.patch", [f"{MIRROR}/a.patch"], [B])],
    ),
    "Julia packages are tags": (
        "easyblock = 'JuliaBundle'\nexts_list = [('Ab', '2', {'source_urls': ['https://git/A']})]\n",
        [("Ab-2.tar.gz", ["https://git/A/v2.tar.gz", f"{MIRROR}/v2.tar.gz"], [])],
    ),
    "crates come between sources and patches": (
        f"""easyblock = 'Cargo'
crates = [('a', '1'), ('b', '2', 'https://git/b.git', '0123456789')]
patches = [{{'name': 'x.patch', 'alt_location': 'Other'}}]
checksums = ['{A}', '{B}', '{C}']
""",
        [
            (
                "a-1.tar.gz",
                [
                    "https://crates.io/api/v1/crates/a/1/download",
                    "https://sources.easybuild.io/c/crates.io/a/1/download",
                ],
                [A],
            ),
            ("b-2-01234567.tar.xz", [], [B]),
            ("x.patch", ["https://sources.easybuild.io/o/Other/x.patch"], [C]),
        ],
    ),
    "a component's checksum may stand at the top level": (
        f"""easyblock = 'Bundle'
default_easyblock = 'ConfigureMake'
default_component_specs = {{'sources': [SOURCE_TAR_GZ], 'source_urls': ['https://%(name)s']}}
components = [('aa', '1', {{'checksums': ['{A}']}}), ('bb', '2')]
checksums = ['{B}']
""",
        [
            ("aa-1.tar.gz", ["https://aa/aa-1.tar.gz", f"{MIRROR}/aa-1.tar.gz"], [A]),
            ("bb-2.tar.gz", ["https://bb/bb-2.tar.gz", f"{MIRROR}/bb-2.tar.gz"], [B]),
        ],
    ),
    "a dummy package has none": ("easyblock = 'PythonBundle'\ndummy_package = True\nexts_list = [('aa', '1')]\n", []),
}


def described(easyconfig):
    downloads = [download for section in easyconfig.sections for download in downloads_of(section)]
    return [(one.filename, one.urls, [digest.text for digest in one.digests]) for one in downloads]


@pytest.mark.parametrize(("code", "expected"), CASES.values(), ids=CASES)
def test_downloads(code, expected, knowledge):
    assert described(easyconfig_of(code, knowledge)) == expected


@NEEDS_LMOD
def test_these_files_agree_with_the_real_fetch_step(tmp_path):
    assert against_instances(tmp_path, [completed(code) for code, _ in CASES.values()]) == ""


@pytest.mark.parametrize("code", ["import os\nsource_urls = [os.getenv('X')]\n", "easyblock = 'NoSuchEasyblock'\n"])
def test_addresses_that_cannot_be_told_are_unknown(code, knowledge):
    assert described(easyconfig_of(f"{code}sources = ['a.tgz']\n", knowledge)) == [("a.tgz", None, [])]


def test_patches_and_unusual_sources_are_found_at_every_level(knowledge):
    code = """sources = ['top.tgz']
patch_ctypes_ld_library_path = None
exts_default_options = {'source_tmpl': '%(name)s_%(version)s.tgz', 'patches': ['all.patch']}
exts_list = [('aa', '1'), ('bb', '2', {'source_tmpl': 'v%(version)s.tgz', 'patches': ['own.patch']})]
"""
    easyconfig = easyconfig_of(code, knowledge)
    assert [one.name for one in sources_in(easyconfig)] == ["top.tgz", "v2.tgz"]
    assert [(one.name, one.is_inherited) for one in patches_in(easyconfig)] == [
        ("all.patch", True),
        ("own.patch", False),
    ]


@pytest.mark.parametrize(
    ("source", "commit"),
    [
        ("{'filename': 'a.tgz', 'download_filename': '4e1f07c.tar.gz'}", "4e1f07c"),
        ("{'filename': 'a.tgz', 'source_urls': ['https://git/a/raw/4e1f07c/']}", "4e1f07c"),
        ("{'filename': 'a.tgz', 'git_config': {'commit': '4e1f07c'}}", "4e1f07c"),
        ("'20240101.tar.gz'", None),
    ],
)
def test_the_commit_that_a_source_is_pinned_to(source, commit, knowledge):
    (download,) = downloads_of(easyconfig_of(f"sources = [{source}]\n", knowledge))
    assert (download.commit and download.commit.hash) == commit


def test_an_address_that_urllib_refuses_has_no_host():
    assert split_url("http://[broken/a").netloc == ""
