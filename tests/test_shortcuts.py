"""Each quick way gives what the thorough one does."""

import ast
import re
from pathlib import Path
from unittest import mock

import codespell_lib
from hypothesis import given, settings
from hypothesis import strategies as st

from ecreview.syntax import plain_shell
from ecreview.syntax.bash import Parsed
from ecreview.syntax.lexing import STRING_OR_COMMENT
from ecreview.syntax.nodes import nodes_in
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview_checks.layout._dictionary import Dictionary
from tests.support import DEMO, released_easyconfigs

PIECES = [
    *"=.,:/+@%*-_0aé",
    *("A=", "-D", "$A", "%(name)s", "if", "in", "done", "time", "export", "''", '""', "'$x \\'", '"a && #b"', '"\'"'),
]
WORDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
CALLS = st.builds(
    "{} {}".format,
    st.sampled_from(["make", "./a", "A=1 b", "export A=b", "_"]),
    st.lists(WORDS, max_size=3).map(" ".join),
)
COMMANDS = st.builds(
    str.join, st.sampled_from([" && ", "&&", " | ", " || ", "; "]), st.lists(CALLS, min_size=1, max_size=3)
)


def reading(text):
    parsed = Parsed(text)
    return {**vars(parsed), "commands": [*map(vars, parsed.commands)]}


@settings(max_examples=500)
@given(COMMANDS)
def test_a_plain_command_is_read_as_the_parser_reads_it(text):
    with mock.patch.object(plain_shell, "PLAIN", re.compile("(?!)")):
        parsed = reading(text)
    assert reading(text) == parsed


@given(st.lists(st.sampled_from([*"#'\"\\\n a", 3 * '"', 3 * "'"]), max_size=20).map("".join))
def test_comments_are_those_outside_strings(text):
    source = SourceFile(DEMO, text.encode())
    expected = [one.span() for one in STRING_OR_COMMENT.finditer(text) if one[0][0] == "#"]
    assert [one.span for one in source.comments] == expected
    for comment in source.comments:
        assert comment.line == source.line_of(comment.span.start)
        assert comment.is_alone == (source.lines[comment.line - 1].lstrip() == comment.text)


def test_nodes_and_parents_are_those_of_the_standard_library():
    odd = b"a = 1; b = {**c, 'd': f'''\n{e[0]}'''}\n@f\ndef g(): return [h for h in (i, *j)]\n"
    for content in (odd, *(path.read_bytes() for path in released_easyconfigs()[::200])):
        file = ParsedFile(SourceFile(DEMO, content))
        expected = [node for node in ast.walk(file.tree) if hasattr(node, "lineno")]
        assert [node for node in nodes_in(file.tree) if hasattr(node, "lineno")] == expected
        assert all(node in ast.iter_child_nodes(file.parent(node)) for node in reversed(expected))
        assert file.parent(file.tree) is None


def test_every_word_of_codespell_is_found():
    lines = (Path(codespell_lib.__file__).parent / "data/dictionary.txt").read_text(encoding="utf-8").splitlines()
    entries = dict(line.split("->") for line in lines if re.match("[a-z]+->", line))
    assert Dictionary().misspelt([b"a", b"correct", b"zzz", *map(str.encode, entries)]) == entries
