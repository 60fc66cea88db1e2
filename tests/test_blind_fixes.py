"""`--fix` on files that tempt a fix into changing what is built, or what a suppression protects."""

import json

import pytest

from tests.support import DEMO, completed

PIN = "('XZ', '5.4.5', '', ('GCCcore', '13.3.0'))"
SITE_EASYBLOCK = "from easybuild.easyblocks.generic.cmakemake import CMakeMake\nfrom knobs import KNOBS, add\n\n\n"
SITE_EASYBLOCK += "class Flavoured(CMakeMake):\n"
OPTIONS = "    @staticmethod\n    def extra_options(known=None):\n        known = CMakeMake.extra_options(known)\n"


@pytest.fixture
def fixed(ecreview, tmp_path):
    def run(snippet, *options):
        (tmp_path / DEMO).write_text(completed(snippet))
        result = ecreview("check", "--profile", "strict", "--fix", *options, DEMO)
        assert result.returncode in (0, 1), result.stderr
        return (tmp_path / DEMO).read_text()

    return run


@pytest.mark.parametrize(
    ("snippet", "kept"),
    [
        ("parallel = 16\n", "\nparallel = 16"),
        ("local_spare = 1  # for the next release\n", "local_spare = 1  # for the next release"),
        ("# The libraries are links.\nkeepsymlinks = True\n", "# The libraries are links.\nkeepsymlinks = True"),
        ("easyblock = 'PythonBundle'\ndownload_dep_fail = True\nexts_list = [('a', '1')]\n", "download_dep_fail"),
        ("easyblock = 'CMakeMake'\ntoolchainopts = {'debug': True}\nbuild_type = 'Release'\n", "build_type"),
        (
            "exts_defaultclass = 'RPackage'\nexts_list = [('LAPACK', '1', {'easyblock': 'RPackage'})]\n",
            "'easyblock': 'RPackage'",
        ),
        ("import os\nlocal_status = os.system('true')\n", "os.system('true')"),
    ],
)
def test_no_safe_fix_takes_this(fixed, snippet, kept):
    assert kept in fixed(snippet)


@pytest.mark.parametrize("options", [[], ["--unsafe-fixes"]])
@pytest.mark.parametrize(
    ("snippet", "name"),
    [
        ("skipsteps = ['test', 'configure']\nlocal_last = skipsteps.pop()\n", "skipsteps"),
        (
            "skipsteps = ['test', 'build']\nlocal_a = skipsteps.pop()\nlocal_a = 'x'\nconfigopts = local_a\n",
            "skipsteps",
        ),
        ("local_v = '1.3.1'\ndependencies = [('zlib', '%(local_v)s' % locals())]\n", "dependencies"),
        ("local_v = '1.3.1'\ndependencies = [('zlib', vars()['local_' + 'v'])]\n", "dependencies"),
        ("flag = '--a'\nconfigopts = '{flag}'.format(**globals())\n", "configopts"),
        (
            "_a = ['-a']\n_b = _a\nconfigopts = ' '.join(_a)\n_b.append('-b')\ndependencies = [('zlib', '1.3.1')]\n",
            "configopts",
        ),
        ("_a = ['x', 'y']\nbuildopts = _a.pop()\nconfigopts = _a.pop()\nprebuildopts = 'true && '\n", "buildopts"),
        ("checksums = ['" + "0" * 64 + "']\nsources = ['a.zip']\n\nchecksums = []\n", "sources"),
    ],
)
def test_no_fix_changes_a_value_by_the_way(fixed, snippet, name, options):
    before, after = {}, {}
    exec(completed(snippet), before)
    exec(fixed(snippet, *options), after)
    assert after[name] == before[name]


@pytest.mark.parametrize("options", [[], ["--unsafe-fixes", "--select", "redundant-default"]])
def test_of_two_equal_keys_the_later_one_goes_on_counting(fixed, options):
    extension = "('a', '1', {\n        'use_pip': False,\n        'use_pip': True,\n    })"
    assert extension in fixed(f"easyblock = 'PythonBundle'\nexts_list = [\n    {extension},\n]\n", *options)


@pytest.mark.parametrize(
    "body",
    [
        OPTIONS + "        for key in KNOBS:\n            known[key] = [None, '', 0]\n        return known\n",
        OPTIONS + "        add(known)\n        return known\n",
        OPTIONS + "        return {**known, **KNOBS}\n",
        "    extra_options = staticmethod(add)\n",
        "    @add\n    def extra_options():\n        return {}\n",
    ],
)
def test_a_name_that_a_site_easyblock_may_declare_is_not_renamed(fixed, tmp_path, body):
    (tmp_path / "flavoured.py").write_text(SITE_EASYBLOCK + body)
    snippet = "easyblock = 'Flavoured'\nflavour = 'fast'\nconfigopts = '-DF=' + flavour\n"
    assert "\nflavour = 'fast'\n" in fixed(snippet, "--unsafe-fixes")


@pytest.mark.parametrize("options", [[], ["--unsafe-fixes"], ["--select", "list-layout,line-too-long"]])
@pytest.mark.parametrize(
    "line",
    [
        f"dependencies = [('zlib', '1.3.1'), {PIN}]  # ecreview: ignore[hardcoded-toolchain]",
        f"dependencies = [('zlib', '1.3.1'), ('bzip2', '1.0.8'), {PIN}]  # ecreview: ignore[dependencies]",
        f"    {PIN},  # ecreview: ignore[hardcoded-toolchain]",
    ],
)
def test_what_a_suppression_protects_stays_protected(fixed, ecreview, line, options):
    snippet = f"dependencies = [\n    {PIN},  # ecreview: ignore[dependencies]\n{line}\n]" if line[0] == " " else line
    assert fixed(snippet + "\n", *options).count(PIN) == snippet.count(PIN)
    result = ecreview("check", "--select", "hardcoded-toolchain,unused-suppression")
    assert result.returncode == 0, result.stdout


def test_a_suppression_that_other_fixes_bring_into_use_is_kept(fixed):
    pinned = "dependencies = [('XZ', '5.4.5', '', ('GCCcore', '13.3.0'))]  # ecreview: ignore[hardcoded-toolchain]\n"
    text = fixed("toolchain = {'name': 'GCC', 'version': '13.3.0'}\ntoolchain = []\n" + pinned, "--unsafe-fixes")
    assert ("toolchain = []" in text, pinned in text) == (False, True)


@pytest.mark.parametrize(
    ("comment", "options", "settings"),
    [
        ("", ["--select", "misspelling"], ""),
        ("", ["--ignore", "parameters"], ""),
        ("", ["--ignore", "syntax-error,limit-exceeded"], ""),
        ("# ecreview: ignore-file[parameters]\n", [], ""),
        ("", [], "select = []\n"),
        ("", [], '[per-path-ignores]\n"*" = ["parameters"]\n'),
        ("", [], 'baseline = "baseline.json"\n'),
    ],
)
@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        (DEMO, "name = (\n", "syntax-error"),
        (DEMO, "name = 'a' * 10**12\n", "limit-exceeded"),
        ("stack.yml", "easyconfigs:\n  - [\n", "malformed-easystack"),
    ],
)
def test_only_excluding_it_hides_a_file_that_was_not_checked(
    ecreview, tmp_path, name, text, rule, comment, options, settings
):
    (tmp_path / name).write_text(comment + text)
    (tmp_path / "ecreview.toml").write_text(settings)
    if "baseline" in settings:
        ecreview("check", "--update-baseline")
    result = ecreview("check", "--format", "json", *options)
    assert (result.returncode, [one["rule"] for one in json.loads(result.stdout)["findings"]]) == (1, [rule])
    (tmp_path / "ecreview.toml").write_text(f'exclude = ["{name}"]\n')
    assert ecreview("check").returncode == 0
