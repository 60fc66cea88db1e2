"""Safe fixes that rewrite strings keep every value, as EasyBuild's own parser and templating see it."""

import warnings
from unittest import mock

import pytest
from hypothesis import HealthCheck, example, given, seed, settings
from hypothesis import strategies as st

from ecreview.engine.checker import Checker
from ecreview.engine.discovery import discover_rules
from ecreview.engine.fixing import fix_files, is_fixable
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.source import SourceFile
from tests.support import DEMO, FIXTURES

HEAD = """\
easyblock = 'ConfigureMake'
name = 'Demo'
version = '2.3.1'
versionsuffix = {suffix}
homepage = 'https://example.org'
description = 'A demonstration.'
toolchain = SYSTEM
local_number = 7
local_single = ('one',)
local_marks = '50% {{x}}'
dependencies = [('Python', '3.12.3'), ('helper', '1.0', {dependency_suffix})]
"""
SUFFIXES = st.sampled_from(["'-Python-3.12.3'", "'-Python-%(pyver)s'", "'-Python-%s' % '3.12.3'", "'-mpi'"])
WORDS = st.sampled_from(
    [
        *["2.3.1", "-2.3.1", "v2.3.1", "/2.3/", "lib/python3.12/", "libz.so", ".so.1", "so", ".tar.gz", "Demo-"],
        *["%(version)s", "%(name)s", "%(installdir)s", "%%(name)s", "%", "%%", "(version)s", "%20"],
        *["{", "}", "${HOME}", "'", '"', "\\", "\\n", "\\x25", "\n", " ", "#", "é"],
    ]
)
ARGUMENTS = st.sampled_from(
    [
        *["version", "version", "name", "name.lower()", "SHLIB_EXT", "SHLIB_EXT"],
        *["local_number", "local_single", "local_marks", "version[:3]", "version.replace('.', '_')"],
    ]
)
DOWNLOADS = st.sampled_from(
    [
        *["'%(name)s-%(version)s.tar.gz'", "'demo-2.3.1.zip'", "'v%s.tar.gz' % version", "f'{name}-{version}.tgz'"],
        *["'tool-%(version)s.tar.gz'", "name + '-' + version + '.tar.xz'", "'https://ftpmirror.gnu.org/gnu/demo'"],
    ]
)


@st.composite
def phrases(draw):
    """A literal, an f-string or a use of `%`, in any quotes, and perhaps in two adjacent pieces."""
    kind = draw(st.sampled_from(["plain", "f", "%"]))
    tokens, arguments = [], []
    for _ in range(draw(st.integers(1, 2))):
        quote, is_raw = draw(st.sampled_from(["'", '"', '"""'])), draw(st.integers(0, 5)) == 0
        body = ""
        for _ in range(draw(st.integers(1, 4))):
            if kind != "plain" and draw(st.booleans()):
                argument = draw(ARGUMENTS)
                if kind == "%":
                    arguments.append(argument)
                    body += "%d" if argument == "local_number" and draw(st.booleans()) else "%s"
                elif "'" not in argument or quote != "'":
                    body += f"{{{argument}}}"
                continue
            word = {"\\": "\\\\", quote[0]: f"\\{quote[0]}"}.get(word := draw(WORDS), word)
            if word == "\n" and len(quote) == 1:
                word = "\\n"
            for mark in {"plain": "", "f": "{}", "%": "%"}[kind]:
                word = word.replace(mark, mark * 2)
            body += "" if kind == "%" and word == "\\x25" else word
        tokens.append(f"{'f' * (kind == 'f')}{'r' * is_raw}{quote}{body}{quote}")
    code = tokens[0] if len(tokens) == 1 else draw(st.sampled_from(["{} {}", "({}\n    {})"])).format(*tokens)
    if kind == "%":
        code += f" % {arguments[0]}" if len(arguments) == 1 else f" % ({', '.join(arguments)})"
    return code


STRINGS = st.one_of(phrases(), phrases(), DOWNLOADS, st.tuples(phrases(), phrases()).map(" + ".join))
PLACES = st.sampled_from(
    [
        "sources = [{0}, {{'filename': {1}}}]",
        "source_urls = [{0}]\nconfigopts = {1}",
        "buildopts = {0}\nbuildopts += {1}",
        "buildopts = {0}\ninstallopts = buildopts[2:] + {1}",
        "local_shared = {0}\nsources = [local_shared]\npostinstallcmds = [local_shared.upper(), {1}]",
        "sanity_check_paths = {{'files': [{0}], 'dirs': [{1} for x in 'ab']}}",
        "sanity_check_commands = [{0} for version in ['2.3.1', '2.3.1.9']]\npretestopts = {1}",
        "preinstallopts = {0}\nexts_list = [('tool', '1.0', {{'sources': [{1}]}})]",
        "exts_list = [('tool', version, {{'source_urls': [{0}]}}), (name, version, {{'source_tmpl': {1}}})]",
    ]
)


@st.composite
def easyconfigs(draw):
    head = HEAD.format(suffix=draw(SUFFIXES), dependency_suffix=draw(SUFFIXES))
    return head + draw(PLACES).format(draw(STRINGS), draw(STRINGS)) + "\n"


# EasyBuild's configuration is global, and other tests may set it up differently.
@mock.patch("easybuild.framework.easyconfig.templates.build_option", lambda name: None)
def as_easybuild_sees(text):
    """All parameters with templates filled in, and again for each extension, with what it inherits."""
    from easybuild.framework.easyconfig.easyconfig import resolve_template
    from easybuild.framework.easyconfig.parser import EasyConfigParser
    from easybuild.framework.easyconfig.templates import template_constant_dict

    parameters = EasyConfigParser(rawcontent=text).get_config_dict(validate=False)
    parameters = {name: value for name, value in parameters.items() if not name.startswith("local_")}
    extensions = parameters.pop("exts_list", [])
    values = {**template_constant_dict(parameters), "installdir": "/software", "github_account": "demo"}
    values["versionsuffix"] = resolve_template(values["versionsuffix"], values)
    seen = [resolve_template(parameters, values)]
    for name, version, options in extensions:
        own = {**values, **template_constant_dict({"name": name, "version": version})}
        seen.append(resolve_template({"preinstallopts": parameters.get("preinstallopts"), **options}, own))
    return seen


@pytest.fixture(scope="module")
def fix(knowledge):
    chosen = Settings(profile="strict", select=("templates",))
    root = Root(str(FIXTURES / "repository"))
    repository = Repository([root], knowledge, Files(), Cache(None), [], is_upstream=True)
    checker = Checker(Selection(discover_rules(), chosen), repository)
    target = Target(DEMO, DEMO, chosen, Tree(root, True))

    def fixed(text, *, unsafe=False):
        # A cycle, a crash or a broken result is a failure.
        changes, _, failures = fix_files(checker, [(target, SourceFile(DEMO, text.encode()))], unsafe=unsafe)
        assert not failures
        source = SourceFile(DEMO, changes[0].after.content if changes else text.encode())
        (file,) = checker.check([(target, source)], with_edits=True)
        assert not file.is_broken
        assert not any(is_fixable(one, unsafe=unsafe) for one in file.diagnostics)
        return source.text

    return fixed


@seed(2718)
@settings(max_examples=300, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(easyconfigs())
@example(HEAD.format(suffix="''", dependency_suffix="''") + "buildopts = 'a%' + '2.3.1'\n")
@example(HEAD.format(suffix="''", dependency_suffix="''") + "buildopts = 'a%s' % local_single\n")
def test_safe_fixes_keep_every_value(fix, text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert as_easybuild_sees(fix(text)) == as_easybuild_sees(text)


@seed(2718)
@settings(max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(easyconfigs())
def test_unsafe_fixes_settle_too(fix, text):
    fixed = fix(text, unsafe=True)
    assert fix(fixed, unsafe=True) == fixed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("sources = ['Demo-2.3.1.tar.gz']", "sources = [SOURCE_TAR_GZ]"),
        ("sources = ['%s-%s.zip' % (name.lower(), version)]", "sources = [SOURCELOWER_ZIP]"),
        ("buildopts = 'libz-%s.so' % version", "buildopts = f'libz-{version}.{SHLIB_EXT}'"),
        (
            "buildopts = '%%(name)s-2.3.1.so -j%d' % local_number",
            "buildopts = f'%(name)s-%(version)s.{SHLIB_EXT} -j{local_number}'",
        ),
    ],
)
def test_rules_work_towards_one_form(fix, before, after):
    head = HEAD.format(suffix="''", dependency_suffix="''")
    assert fix(f"{head}{before}\n") == f"{head}{after}\n"
