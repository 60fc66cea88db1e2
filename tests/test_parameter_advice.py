"""What the unsafe fixes of unknown names write."""

import pytest

from tests.support import DEMO, completed, easyconfig_of


@pytest.fixture
def fixed(ecreview, tmp_path):
    """The findings before the fixes, and the text after them."""

    def run(snippet, rule):
        path = tmp_path / DEMO
        path.write_text(completed(snippet))
        found = ecreview("check", "--select", rule, "--format", "concise", path).stdout
        result = ecreview("check", "--select", rule, "--fix", "--unsafe-fixes", path)
        assert result.returncode in (0, 1), result.stderr
        return found, path.read_text()

    return run


@pytest.mark.parametrize(
    ("tool", "rest", "meant"),
    [
        ("CMake", "", "CMakeMake"),
        ("cmake", "builddependencies = [('Ninja', '1.12.1')]", "CMakeNinja"),
        ("CMake", "files_to_copy = ['demo']", "CMakeMakeCp"),
        ("EB_Cmake", "", "CMakeMake"),
        ("Meson", "", "MesonNinja"),
        ("Autotools", "", "ConfigureMake"),
        ("Make", "files_to_copy = ['demo']", "MakeCp"),
        ("Python", "", "PythonPackage"),
        ("Python", "exts_list = [('six', '1.16.0')]", "PythonBundle"),
        ("Perl", "", "PerlModule"),
        ("R", "", "RPackage"),
        ("Go", "", "GoPackage"),
        ("Rust", "", "Cargo"),
        ("Ruby", "", "RubyGem"),
        ("Bazel", "", "Bazel"),
        ("Java", "", "Java"),
        ("Ninja", "", "Ninja"),
        ("Bazel", "name = 'Bazel'", "EB_Bazel"),
        ("CMake", "name = 'CMake'", "EB_CMake"),
    ],
)
def test_the_name_of_a_tool_stands_for_its_generic_easyblock_or_for_none(fixed, tool, rest, meant):
    found, text = fixed(f"easyblock = '{tool}'\n{rest}\n", "unknown-easyblock")
    assert "error[unknown-easyblock]" in found
    assert f"easyblock = '{meant}'\n" in text


@pytest.mark.parametrize(
    ("snippet", "meant"),
    [
        ("exts_defaultclass = 'Python'", "exts_defaultclass = 'PythonPackage'"),
        ("default_easyblock = 'CMake'", "default_easyblock = 'CMakeMake'"),
        ("components = [('part', '1', {'easyblock': 'CMake'})]", "'CMakeMake'"),
        ("exts_list = [('numpy', '2', {'easyblock': 'numpy'})]", "'EB_numpy'"),
        ("exts_list = [('part', '2', {'easyblock': 'Perl'})]", "'PerlModule'"),
    ],
)
def test_a_tool_named_for_parts(fixed, snippet, meant):
    assert meant in fixed(f"easyblock = 'Bundle'\n{snippet}\n", "unknown-easyblock")[1]


def bundle(options, above=""):
    lines = "".join(f"        {line}\n" for line in options)
    return f"easyblock = 'PythonBundle'\n{above}\nexts_list = [\n    ('part', '2.0', {{\n{lines}    }}),\n]\n"


REMOTE = "'download_filename': 'v%(version)s.tar.gz',"
CLONE = ["'git_config': {", "    'url': 'https://example.org',", "    'tag': 'v2',", "},"]
BOTH = {"download_filename": "v%(version)s.tar.gz", "filename": "part.tgz"}
DEFAULT_NAME = {"filename": "%(name)s-%(version)s.tar.gz"}
GIT = {"git_config": {"url": "https://example.org", "tag": "v2"}}


@pytest.mark.parametrize(
    ("snippet", "source"),
    [
        (bundle([REMOTE]), {**BOTH, **DEFAULT_NAME}),
        (bundle([REMOTE, "'filename': 'part.tgz',"]), BOTH),
        (bundle([REMOTE, "'source_tmpl': 'part.tgz',"]), BOTH),
        (bundle(["'sources': ['part.tgz'],", REMOTE]), BOTH),
        (bundle(["'sources': 'part.tgz',", REMOTE]), BOTH),
        (bundle(["'sources': [{'filename': 'part.tgz'}],", REMOTE]), BOTH),
        (bundle([REMOTE], "exts_default_options = {'source_tmpl': 'part.tgz'}"), BOTH),
        (bundle([*CLONE, "'extract_cmd': 'tar xf %s',"]), {**GIT, **DEFAULT_NAME, "extract_cmd": "tar xf %s"}),
        (bundle(["'sources': [{'git_config': {'url': 'https://example.org'}}],", "'tag': 'v2',"]), GIT),
        ("sources = [{'git_config': {'url': 'https://example.org'}, 'tag': 'v2'}]", GIT),
        (
            "sources = [{'git_config': {'url': 'https://example.org', 'tag': 'v2', 'filename': 'a'}}]",
            {**GIT, "filename": "a"},
        ),
        ("sources = ['part.tgz']\ndownload_filename = 'v%(version)s.tar.gz'", BOTH),
        (
            "easyblock = 'Bundle'\ndefault_easyblock = 'Tarball'\n"
            f"components = [('part', '2.0', {{{REMOTE} 'sources': ['part.tgz']}})]",
            BOTH,
        ),
    ],
)
def test_a_key_of_a_source_moves_into_it(fixed, knowledge, snippet, source):
    found, text = fixed(snippet, "unknown-parameter,unused-variable")
    assert "Move it" in found
    section = easyconfig_of(text, knowledge).sections[-1]
    assert section.plain("sources") == [source]
    assert section.settings.keys() <= section.parameter_names - {"source_tmpl"}


@pytest.mark.parametrize(
    "snippet",
    [
        bundle([f"{REMOTE}  # as the release page has it"]),
        bundle(["'download_filename': 'v2.zip',"]),
        bundle(["'sources': [{'filename': 'a.tgz', 'download_filename': 'b.tgz'}],", REMOTE]),
        bundle(["'sources': local_shared,", REMOTE], "local_shared = [{'filename': 'a.tgz'}]"),
        bundle(["'commit': 'abc1234',"]),
        bundle(["'pic': True,"]),
        bundle(["'patches': ['a.patch'],", "'level': 2,"]),
        bundle([], f"exts_default_options = {{{REMOTE}}}"),
        "sources = [{'filename': 'a.tgz', 'download_instructions': 'Ask.'}]",
        "sources = ['a.tgz', 'b.tgz']\nextract_cmd = 'tar xf %s'",
        "sources = ['a.tgz']\nlocal_tag = 'v2'\ndownload_filename = local_tag + '.tgz'",
    ],
)
def test_a_misplaced_key_stays_where_it_has_no_plain_place(fixed, snippet):
    found, text = fixed(snippet, "unknown-parameter,unused-variable")
    assert "ove it" in found
    assert text == completed(snippet)


@pytest.mark.parametrize(
    ("snippet", "name", "value"),
    [
        ("pic = True", "toolchainopts", {"pic": True}),
        ("toolchainopts = {'opt': True}\npic = True", "toolchainopts", {"opt": True, "pic": True}),
        ("easyblock = 'PythonPackage'\nmodulename = 'other'", "options", {"modulename": "other"}),
    ],
)
def test_a_top_level_key_moves_into_its_dict(fixed, knowledge, snippet, name, value):
    easyconfig = easyconfig_of(fixed(snippet, "unknown-parameter,unused-variable")[1], knowledge)
    assert easyconfig.plain(name) == value
    assert easyconfig.settings.keys() <= easyconfig.parameter_names


@pytest.mark.parametrize(
    "declaration",
    [
        "for name in read_names():\n            options[name] = [None, '', CUSTOM]",
        "options.update(SHARED_OPTIONS)",
        "add_flavours(options)",
    ],
)
def test_no_name_is_unknown_where_a_site_easyblock_cannot_be_read(ecreview, tmp_path, declaration):
    (tmp_path / "demo.py").write_text(
        "from easybuild.easyblocks.generic.pythonpackage import PythonPackage\nfrom elsewhere import *\n\n\n"
        "class EB_demo(PythonPackage):\n    @staticmethod\n    def extra_options(extra_vars=None):\n"
        f"        options = PythonPackage.extra_options()\n        {declaration}\n        return options\n"
    )
    text = completed("configopt = 'a'\nexts_list = [('demo', '1.0', {'flavour': 'b'})]")
    (tmp_path / DEMO).write_text(text.partition("\n")[2])
    assert "easyblock" not in (tmp_path / DEMO).read_text()
    result = ecreview("check", "--select", "unknown-parameter,unknown-easyblock,unused-variable", ".")
    assert result.returncode == 0, result.stdout
