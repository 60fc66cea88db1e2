"""Typical mistakes, each planted in 20 random released files, are all reported under the default profile."""

import random
import re

import pytest

from ecreview.engine.checker import Checker
from ecreview.engine.discovery import discover_rules
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.source import SourceFile
from tests.support import RELEASE, released_easyconfigs

FILES = 20
END = r"^moduleclass\b"
SHA = r"[0-9a-f]{64}"
DEPENDENCY = r"^(dependencies = \[\n)(    \('[\w-]+', )('[\w.]+')(\),\n)"
CMAKE = r"(?s:\A(.*^easyblock = ['\"]CMakeMake['\"].*))"
COMMIT_NEVER_READ = r"(?s)\A(?!.*local_commit.*local_commit)"
# The first item of each list that has options.
PARTS = {
    "extension": r"(?s:\A(.*?^exts_list = \[\n    \([^\n]*\{\n))",
    "component": r"(?s:\A(.*?^components = \[\n    \([^\n]*\{\n))",
}

# The rule, the pattern that a file must have, its replacement, and a pattern that the file must not have.
MISTAKES = {
    "misspelt parameter": ("unknown-parameter", r"^sanity_check_commands =", "sanity_check_comands =", r"\+="),
    "unknown toolchain option": ("invalid-value", r"^(toolchainopts = \{)", r"\1'fastest': True, ", None),
    "invalid moduleclass": ("invalid-value", r"^moduleclass = .*", "moduleclass = 'biology'", None),
    "no checksums": ("missing-checksum", rf"^checksums = \['{SHA}'\]\n", "", None),
    "helper without prefix": ("unprefixed-variable", r"\blocal_commit\b", "commit", COMMIT_NEVER_READ),
    "unused helper without prefix": ("unused-variable", END, "spare = 'a'\n\nmoduleclass", None),
    "parallel": ("deprecated-parameter", END, "parallel = 1\n\nmoduleclass", None),
    "options assigned twice": (
        "overwritten-options",
        r"^(configopts = ['\"].+['\"]\n)",
        r"\1configopts = '-x'\n",
        None,
    ),
    "assigned twice": ("overwritten-value", END, "moduleclass = 'lib'\nmoduleclass", None),
    "again through an alias": (
        "overwritten-options",
        r"^(buildopts = ['\"].+['\"]\n)",
        r"\1build_opts = 'A=1'\n",
        None,
    ),
    "unknown template": ("broken-template", r"^(sources = .*)%\(version\)s", r"\1%(versoin)s", "%%"),
    "True pin": ("dummy-toolchain", r", '', SYSTEM\)", ", '', True)", None),
    "CMAKE_BUILD_TYPE": (
        "managed-option",
        CMAKE + END,
        r"\1configopts = '-DCMAKE_BUILD_TYPE=Debug'\nmoduleclass",
        None,
    ),
    "no moduleclass": ("missing-parameter", END + ".*\n", "", None),
    "prebuildopts too early": (
        "parameter-order",
        r"^source_urls =(?=(?s:.*)^dependencies =)",
        "prebuildopts = 'V=1 '\nsource_urls =",
        "prebuildo",
    ),
    "zlib pinned": ("hardcoded-toolchain", r"(\('zlib', '[\d.]+')\)", r"\1, '', SYSTEM)", "toolchain = SYSTEM"),
    "no such version": ("unresolved-dependency", DEPENDENCY, r"\1\2'0.0.77'\4", None),
    "glued options": (
        "glued-options",
        r"^(configopts \+= ['\"])(.*\w)( ?)(['\"]\n)",
        r"\1\2\4configopts += '--x '\n",
        None,
    ),
    "missing comma": ("missing-comma", r"^(    'files': \['bin/[\w.-]+'),( 'bin/[\w.-]+'.*\],)$", r"\1\2", None),
    "template without s": ("broken-template", r"^(sources = .*%\(version\))s\.", r"\1.", "%%"),
    "stale checksum key": (
        "invalid-checksum",
        rf"^(checksums = \[\n    \{{'[\w-]+-)\d([\w.]+': '{SHA})",
        r"\g<1>00\2",
        None,
    ),
    "doubled dependency": ("duplicate-dependency", DEPENDENCY, r"\1\2\3\4\2\3\4", None),
    "CMakeMake without CMake": ("missing-build-dependency", CMAKE + r"^    \('CMake', [^\n]*\n", r"\1", "components"),
    "CUDA without suffix": (
        "cuda-versionsuffix",
        r"^versionsuffix = '-CUDA-%\(cudaver\)s'\n",
        "",
        r"(?i)nvhpc|nvidia-c|, versionsuffix",
    ),
    "named by a hash": ("commit-named-source", r"^sources = \[SOURCE\w+\]", "sources = ['0a1b2c3d4e.tar.gz']", None),
    "float version": ("wrong-type", r"^version = '([1-9]\d*\.\d+)'", r"version = \1", None),
    "default build folder": (
        "redundant-default",
        CMAKE + END,
        r"\1separate_build_dir = True\nmoduleclass",
        "separate_b",
    ),
    "unused helper": ("unused-variable", END, "local_spare = 'a'\n\nmoduleclass", None),
}
IN_PARTS = {
    "misspelt option": ("unknown-parameter", "'preinstalopts': 'V=1 ',"),
    "parallel": ("deprecated-parameter", "'parallel': 1,"),
    "repeated key": ("overwritten-value", "'skipsteps': ['test'], 'skipsteps': ['build'],"),
    "again through an alias": ("overwritten-options", "'testopts': '-a', 'test_opts': '-b',"),
    "unknown template": ("broken-template", "'postinstallcmds': ['ls %(versoin)s'],"),
    "template without s": ("broken-template", "'postinstallcmds': ['ls %(name) -l'],"),
    "glued options": ("glued-options", "'testopts': '--one' + '--two',"),
    "missing comma": ("missing-comma", "'sanity_check_paths': {'files': ['bin/a' 'bin/b'], 'dirs': []},"),
}
for part, start in PARTS.items():
    for name, (rule, code) in IN_PARTS.items():
        MISTAKES[f"{name} in {part}"] = (rule, start, rf"\1        {code}\n", re.match("'\\w+'", code)[0])
    own_checksums = start + r"((?:        .*\n)*?)        'checksums': "
    MISTAKES[f"no checksums in {part}"] = ("missing-checksum", own_checksums + rf"\['{SHA}'\],\n", r"\1\2", "nosource")
    MISTAKES[f"stale checksum key in {part}"] = (
        "invalid-checksum",
        own_checksums + rf"\[('{SHA}')\],\n",
        r"\1\2        'checksums': [{'old-0.0.tar.gz': \3}],\n",
        "nosource",
    )
    MISTAKES[f"named by a hash in {part}"] = (
        "commit-named-source",
        start + r"((?:        .*\n)*?        'sources': )\[[^{\n]*\],\n",
        r"\1\2['0a1b2c3d4e.tar.gz'],\n",
        None,
    )


@pytest.fixture(scope="module")
def release(knowledge):
    paths = released_easyconfigs()
    random.Random(1).shuffle(paths)
    repository = Repository([Root(str(RELEASE))], knowledge, Files(), Cache(None), is_upstream=True)
    return repository, [(str(path), path.read_text(encoding="utf-8")) for path in paths]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_reported(release, mistake):
    repository, files = release
    rule, pattern, replacement, unsuitable = MISTAKES[mistake]
    checker = Checker(Selection(discover_rules(), Settings(select=(rule,))), repository)

    def reported(path, text):
        target = Target(path, path, Settings(), Tree(Root(str(RELEASE)), True))
        (file,) = checker.check([(target, SourceFile(path, text.encode()))])
        assert not file.failures
        return None if file.is_broken else [one for one in file.diagnostics if not one.is_taste]

    results = {}
    for path, text in files:
        planted, count = re.subn(pattern, replacement, text, count=int(rule != "unprefixed-variable"), flags=re.M)
        if count and not (unsuitable and re.search(unsuitable, text)) and reported(path, text) == []:
            results[path] = reported(path, planted)
        if sum(found is not None for found in results.values()) == FILES:
            break
    assert [path for path, found in results.items() if found == []] == []
    assert sum(map(bool, results.values())) == FILES
