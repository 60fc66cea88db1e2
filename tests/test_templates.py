"""What the model says about templates, constants, and the strings that they can go into."""

import pytest

from ecreview import api
from ecreview.engine.subjects import subjects_of

HEAD = """\
easyblock = 'ConfigureMake'
name = 'Demo'
version = '2.3'
toolchain = {'name': 'GCC', 'version': '13.3.0'}
local_n = 7
"""
EXTENSION = "exts_list = [('tool', '1.0', {'buildopts': 'x'})]\n"


@pytest.fixture
def read(knowledge):
    return lambda text: subjects_of(api.SourceFile("/Demo.eb", (HEAD + text).encode()), knowledge)[0]


@pytest.mark.parametrize(
    ("code", "rewrite", "arguments", "result"),
    [
        ("'%%(name)s -j%d' % local_n", "as_f_string", (), "f'%(name)s -j{local_n}'"),
        ("('a%s' 'b') % name", "as_f_string", (), "(f'a{name}' 'b')"),
        ("'v%s' % version.replace('.', '_')", "as_f_string", (), """f"v{version.replace('.', '_')}\""""),
        ("r'a-2.3\\n'", "with_text", (r"2\.3", "%(version)s"), "r'a-%(version)s\\n'"),
        ("'${X}/a.so'", "with_field", ("so$", "SHLIB_EXT"), "f'${{X}}/a.{SHLIB_EXT}'"),
        ("f'{{x}}{version}'", "with_templates", ({"version": "%(version)s"},), "'{x}%(version)s'"),
        ("f'{name}{version}'", "with_templates", ({"version": "%(version)s"},), "f'{name}%(version)s'"),
    ],
)
def test_a_phrase_is_rewritten(read, code, rewrite, arguments, result):
    easyconfig = read(f"buildopts = {code}\n")
    value = easyconfig.get("buildopts")
    edits = getattr(api.phrase_of(value), rewrite)(*arguments)
    assert api.code_after(easyconfig.source, value.span, edits) == result


@pytest.mark.parametrize(
    "code",
    [
        "'a%5s' % name",
        "'a%s' % (name + version)",
        "'a%(x)s' % {'x': name}",
        "'a\\x25s' % name",
        "('a%' 's') % name",
        "('a%s'  # why\n    % name)",
        "f'a{name:{local_n}}'",
        "'a%s' % name + ' '.join(['b',\n    'c'])",
    ],
)
def test_an_uncertain_rewrite_gives_no_edits(read, code):
    phrase = next(api.phrases_in(read(f"buildopts = {code}\n").get("buildopts")))
    assert phrase.with_field("a", "name") == []


def test_phrases_are_found_through_helpers_and_a_format_counts_once(read):
    value = read("local_a = 'a'\npostinstallcmds = [local_a + 'b%s' % local_a, f'c{local_n}']\n").get("postinstallcmds")
    assert [one.texts for one in api.phrases_in(value)] == [["a"], ["b%s"], ["c"]]
    assert api.phrase_of(value.items[0]) is None


@pytest.mark.parametrize(("length", "text", "fits"), [(119, "x", True), (120, "x", False), (130, "\n", False)])
def test_edits_may_not_make_a_line_too_long(length, text, fits):
    source = api.SourceFile("/a.eb", b"x" * length + b"\n" + b"y" * 130)
    assert api.lines_fit(source, [api.Edit.insert(0, text + "z" * (not fits))]) is fits
    assert api.lines_fit(source, [api.Edit(api.Span(length + 1, length + 2))])


@pytest.mark.parametrize(
    ("text", "template", "missing"),
    [
        ("", "version_minor", None),
        ("", "version_patch", "version"),
        (EXTENSION, "version_patch", None),
        ("", "installdir", None),
        ("", "pyshortver", "Python"),
        ("dependencies = [('Python', '3.12.3')]", "pyshortver", None),
        ("dependencies = [('python/3', EXTERNAL_MODULE)]", "pyver", None),
        ("", "cudaver", "CUDA"),
        ("toolchain = {'name': 'fosscuda', 'version': '2020b'}", "cudaver", None),
    ],
)
def test_what_a_template_lacks(read, text, template, missing):
    assert api.missing_for_template(read(text), template) == missing


def test_easyblocks_have_templates_of_their_own(read):
    assert api.is_easyblock_template(read("easyblock = 'PythonPackage'").settings["name"], "python")
    assert api.is_easyblock_template(read("exts_filter = ('a', '')").settings["exts_filter"], "ext_name")
    assert not api.is_easyblock_template(read("").settings["name"], "python")


def test_inherited_settings_have_no_templates_of_their_own(read):
    easyconfig = read(f"buildopts = 'x'\nexts_default_options = {{'buildopts': 'x'}}\nsources = []\n{EXTENSION}")
    assert [api.has_own_templates(one) for one in easyconfig.find("buildopts", "sources")] == [False, False, True, True]


def test_a_template_stands_for_code_only_where_both_agree(read):
    assert api.template_for(read(""), "name.lower()") == "%(namelower)s"
    assert api.template_for(read(EXTENSION).extensions[0], "name") is None
    assert api.template_for(read("patches = [version for version in 'ab']"), "version") is None


@pytest.mark.parametrize(
    ("text", "is_only"),
    [
        ("buildopts = 'a' + 'b'", True),
        ("buildopts = 'a'.upper()", False),
        ("buildopts = 'a'\ninstallopts = buildopts", False),
        ("buildopts = 'a'\nbuildopts *= 2", False),
    ],
)
def test_what_feeds_only_one_setting(read, text, is_only):
    setting = read(text).settings["buildopts"]
    assert api.feeds_only(setting, next(api.phrases_in(setting.value)).value) is is_only


@pytest.mark.parametrize(("suffix", "is_only"), [("versionsuffix", True), ("versionsuffix[1:]", False)])
def test_who_reads_the_suffix(read, suffix, is_only):
    easyconfig = read(f"versionsuffix = '-a'\ndependencies = [('b', '1', {suffix})]")
    assert api.only_dependencies_read(easyconfig.settings["versionsuffix"]) is is_only


@pytest.mark.parametrize(
    ("text", "constant"),
    [
        ("demo-2.3.zip", ("SOURCELOWER_ZIP", True, None)),
        ("https://github.com/them/Demo/archive/", ("GITHUB_SOURCE", False, "them")),
        ("other-2.3.zip", None),
    ],
)
def test_the_constant_for_a_download(read, text, constant):
    setting = read(f"source_tmpl = '{text}'").settings["source_tmpl"]
    assert api.constant_for(setting, setting.value) == constant
