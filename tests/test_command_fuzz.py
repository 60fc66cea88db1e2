"""Random commands and long lists: the model's answers hold together, and no rule or fix trips or slows down."""

import cProfile
import pstats

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecreview.api import CommandLine
from ecreview.engine.checker import Checker
from ecreview.engine.discovery import discover_rules
from ecreview.engine.fixing import fix_files
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.source import SourceFile
from tests.support import DEMO, completed

SYNTAX = [
    *"\"'`$(){}[]<>|&;#\\\n\t\r=!*%- ",
    *(
        " && ",
        " || ",
        "; ",
        "$(",
        "${",
        "$((",
        "))",
        "<(",
        "$'",
        "[[ ",
        " ]]",
        "2>&1",
        "<<<",
        "<<",
        "<<-",
        "EOF",
        "\nEOF\n",
    ),
    *(
        "if ",
        "; then ",
        "; fi",
        "for a in ",
        "; do ",
        "; done",
        "case ",
        " in ",
        ";;",
        " esac",
        "f() ",
        "é",
        "\0",
        "\xa0",
    ),
]
WORDS = [
    *(
        "cd ",
        "sh ",
        "env ",
        "timeout 5 ",
        "xargs -n ",
        "export ",
        "sed 's/",
        "echo ",
        "make ",
        "ctest ",
        "./configure ",
    ),
    *(
        "wget ",
        "curl -k ",
        "git clone ",
        "https://[a",
        "https://example.org/a ",
        "ln -s ",
        "python ",
        "python3 -c ",
        "a.py ",
    ),
    *(
        "$EBROOTGCC/bin/gcc",
        "${EBROOTZLIB}/lib ",
        "CC=gcc ",
        "CFLAGS=",
        "$CFLAGS -std=c99",
        "-lopenblas ",
        "a.so",
        "1.2.3",
    ),
    *("-DCMAKE_BUILD_TYPE=", "Debug ", "--prefix ", "-DCMAKE_VERBOSE_MAKEFILE=ON", "-j ", "--with-a", "%(parallel)s"),
    *("sudo ", "cmake ", "pip install ", "cat ", "tee ", "cp ", "mkdir ", "module load ", "$@", "EBROOTZLIB", "$(CC)"),
    *("-D ", "-DA=ON ", "A=1 ", "--enable-a ", "--disable-a ", "PREFIX=/usr ", "DESTDIR=", "/tmp/a ", "\u2013", "bin"),
    *("%(installdir)s", "%(builddir)s/demo-1.2.3", "cd %(start_dir)s", "cd %(builddir)s/demo-1.2.3 && "),
]
TEXTS = st.lists(st.sampled_from(SYNTAX) | st.sampled_from(WORDS), max_size=12).map("".join)
PARAMETERS = [
    *("preconfigopts", "configopts", "configure_cmd", "configure_cmd_prefix", "prebuildopts", "buildopts", "test_cmd"),
    *("install_cmd", "installopts", "runtest", "postinstallcmds", "sanity_check_commands"),
]
FORMS = [
    "{0} = {1!r}",
    "{0} = {1!r}\n{0} += {2!r}",
    "{0} = ({1!r}\n    {2!r})",
    "{0} = [\n    {1!r}\n    {2!r},\n]",
    "{0} = [{1!r}, {2!r}]",
    "{0} = [({1!r}, {2!r})]",
    "{0} = ' && '.join([\n    {1!r},\n    {2!r},\n])",
    "local_a = {1!r}\n{0} = '%s %s' % (local_a, {2!r}) + local_a",
]
SETTINGS = st.builds(str.format, st.sampled_from(FORMS), st.sampled_from(PARAMETERS), TEXTS, TEXTS)
RULES = Settings(profile="strict", select=("build", "sanity", "sources", "templates", "cuda", "undeclared-ebroot"))


def fixed(text, knowledge, folder):
    root, path = Root(str(folder)), str(folder / DEMO)
    checker = Checker(Selection(discover_rules(), RULES), Repository([root], knowledge, Files(), Cache(None)))
    files = [(Target(path, DEMO, RULES, Tree(root, False)), SourceFile(path, text.encode()))]
    return fix_files(checker, files, unsafe=True)


@given(TEXTS, st.sampled_from(["", "prebuildopts", "buildopts", "configure_cmd_prefix"]))
def test_answers_by_place_agree_with_the_parts(text, parameter):
    line = CommandLine(text, parameter)
    for part in (
        *line.calls,
        *line.words,
        *line.operators,
        *line.variables,
        *line.passed_variables,
        *line.special_variables,
    ):
        assert 0 <= part.start < part.end <= len(text)
    assert line.unclosed is None or text[line.unclosed] in "\"'`$<>"
    for word in line.words:
        assert list(word.variables) == [one for one in line.variables if word.start <= one.start < word.end]
        assert not word.has_substitution or any(mark in word.written for mark in "`(")
    for call in line.calls:
        assert all(call.start <= word.start < word.end <= call.end for word in call.options(["-j"]))
        assert not (call.is_top_level and call.is_nested)
    for offset in range(len(text)):
        assert (line.word_around(offset) is None) == all(not one.start < offset < one.end for one in line.words)
        assert (line.call_around(offset) is None) == all(not one.start < offset < one.end for one in line.calls)
        assert line.is_enclosed(offset) or not line.is_quoted(offset)


@settings(max_examples=100)
@given(
    st.sampled_from(["ConfigureMake", "CMakeMake", "MesonNinja", "Binary"]), st.lists(SETTINGS, min_size=1, max_size=3)
)
def test_no_rule_crashes_and_the_fixes_settle(knowledge, tmp_path_factory, easyblock, lines):
    text = completed(
        "\n".join([f"easyblock = '{easyblock}'\nversion = '1.2.3'\nsources = [SOURCE_TAR_GZ]", *lines, ""])
    )
    assert fixed(text, knowledge, tmp_path_factory.getbasetemp() / "empty").failures == []


@pytest.mark.parametrize(
    ("line", "item"),
    [
        ("sanity_check_paths = {{'files': [{}], 'dirs': []}}", "'lib/libé{}.so'"),
        ("sanity_check_paths = {{'files': [{}], 'dirs': []}}", "'lib/lib{}.%s' % SHLIB_EXT"),
        ("patches = [{}]", "'demo-1.0_{}.patch'"),
        ("checksums = [{}]", "{{'{}.zip': None}}"),
        ("source_urls = [{0}]\nsources = [{0}]", "'https://example.org/{}.tar.gz'"),
        ("configopts = [{}]", "'--with-{} CFLAGS=\"$A -std=c99\"'"),
        ("configopts = [{}]", "'--with-a={} --with-a=b'"),
        ("postinstallcmds = [{}]", "'echo \"#!/bin/sh $HOME\" > a{}'"),
        ("sanity_check_commands = [{}]", "'python3 -c a{}'"),
        ("buildopts = '$EBROOTGCC/bin/gcc ' + ' '.join([{}])", "\"'$A{}' $B;\""),
    ],
)
def test_work_grows_with_the_items_of_one_line(knowledge, tmp_path, line, item):
    """Counted in calls, which no load on the machine changes."""

    def calls(count):
        text = completed(line.format(", ".join(map(item.format, range(count)))) + "\n")
        with cProfile.Profile() as profile:
            assert fixed(text, knowledge, tmp_path).failures == []
        return pstats.Stats(profile).total_calls

    calls(20)  # imports
    assert calls(240) < 5 * calls(60)
