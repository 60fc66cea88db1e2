"""Commands, against bash itself where it can tell."""

import random
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecreview.api import (
    CommandLine,
    Easyconfig,
    SourceFile,
    commands_of,
    is_based_on,
    placed_text,
    root_variable,
    split_items,
)
from ecreview.engine.subjects import subjects_of
from ecreview.syntax.parsing import ParsedFile
from tests.support import completed, released_easyconfigs


def read(code, knowledge):
    return Easyconfig(ParsedFile(SourceFile("/demo.eb", completed(code).encode())), knowledge)


def programs(text, parameter=""):
    return [call.program for call in CommandLine(text, parameter).calls]


@pytest.mark.parametrize(
    ("text", "parameter", "expected"),
    [
        ('sed -i "s|cmake ..|true|" build.sh && ', "preconfigopts", ["sed"]),
        ("if [ ! -f configure ]; then autoreconf -i; fi && ", "preconfigopts", ["[", "autoreconf"]),
        ("for x in a b; do env A=1 sh ./$x/autogen.sh; done", "", ["autogen.sh"]),
        ("cmake --x && make all", "configopts", [None, "make"]),
        ("A=1 ", "prebuildopts", [None]),
        ("export CC=$(which gcc) `pwd`", "", ["export", "which", "pwd"]),
        ("bash -c 'curl x' | xargs -n 1 rm", "", ["bash", "rm"]),
        ("cat > f <<EOF\nwget x\nEOF\nls # && git", "", ["cat", "ls"]),
        ("cd %(builddir)s/é && (make -j %(parallel)s)", "", ["cd", "make"]),
    ],
)
def test_calls(text, parameter, expected):
    assert programs(text, parameter) == expected


def test_the_parts_of_a_call():
    line = CommandLine("""cd x && A=1 B="$C d" make 'a b' >log 2>&1 -DX:BOOL="O"N || true""")
    call = line.calls[1]
    assert call.words == ("make", "a b", "-DX:BOOL=ON")
    assert [(word.key, word.argument) for word in (*call.assignments, call.words[2])] == [
        ("A", "1"),
        ("B", "$C d"),
        ("-DX", "ON"),
    ]
    assert [(one.operator, one.target) for one in call.redirections] == [(">", "log"), ("2>&", "1")]
    assert line.operators == ["&&", "||"]
    assert call.words[1].written == "'a b'"


def test_only_what_the_shell_expands_is_a_variable():
    line = CommandLine("""echo a$A/b$B-c '$NO' \\$NO "'$C' ${D:-$E}" $$NO ${F} # $NO\ncat <<'X'\n$NO\nX""")
    found = [(one.name, one.operator) for one in line.variables]
    assert found == [("A", ""), ("B", ""), ("C", ""), ("D", ":-"), ("E", ""), ("F", "")]
    assert line.calls[0].words[1] == "a$A/b$B-c"


@pytest.mark.parametrize(
    ("text", "program", "is_easybuilds"),
    [
        ("cd src && ", None, True),
        ("cd src && env A=1", None, True),
        ("cd src", "cd", False),
        ("true && echo a > b", "echo", False),
    ],
)
def test_what_easybuilds_command_becomes_part_of(text, program, is_easybuilds):
    call = CommandLine(text, "prebuildopts").open_call
    assert (call.program, call.is_easybuilds) == (program, is_easybuilds)


def test_a_comment_switches_easybuilds_command_off():
    assert CommandLine("true # ", "prebuildopts").open_call is None


@pytest.mark.parametrize(
    ("text", "offset"),
    [
        ('a "b', 2),
        ("a \"it's\" 'b", 9),
        ("a $(b 'c'", 2),
        ("a # it's", None),
        ("cat <<X\nit's\nX", None),
        ("a \\'", None),
    ],
)
def test_unclosed_quotes(text, offset):
    assert CommandLine(text).unclosed == offset


def test_a_quote_may_close_in_the_other_half(knowledge):
    commands = commands_of(read("""prebuildopts = 'sh -c "'\nbuildopts = 'all"'\ninstallopts = 'x"'\n""", knowledge))
    assert [command.unclosed for command in commands] == [None, None, 1]


def test_words_are_placed_and_edited_where_they_are_written(knowledge):
    code = """\
local_tool = 'wget'
local_rest = ' && '.join(['cd %(name)s', "echo \\"a\\" 100%"])
preconfigopts = 'true && ' \\
    '%s -q 5%%%% && ' % local_tool
preconfigopts += f'{local_rest} && ls ${{HOME}} && ' + 'rm {} && '.format('x')
"""
    easyconfig = read(code, knowledge)
    (command,) = commands_of(easyconfig)
    source = easyconfig.source
    written = ["true", "wget", "-q", "5%%%%", "cd", "%(name)s", "echo", '\\"a\\"', "100%", "ls", "${{HOME}}", "rm", "x"]
    assert [source[word.span] for word in command.words] == written
    assert command.calls[2].words == ("cd", "demo")
    new = """'%{\\"}"""
    for word in command.words:
        edited = source.edited(command.placed.replace(word.start, word.end, new))
        after = Easyconfig(ParsedFile(edited), knowledge).get("preconfigopts").text
        assert after == command.text[: word.start] + new + command.text[word.end :]


_TEXTS = st.text(alphabet="ab %{}'\"\\\né", max_size=5)


def _ways(inner):
    def escaped(text, special):
        return repr("".join(2 * one if one in special else one for one in text))

    return st.one_of(
        st.builds(lambda a, b: f"({a} + {b})", inner, inner),
        st.builds(lambda a, b: f"({a!r} {b!r})", _TEXTS, _TEXTS),
        st.builds(lambda a, b, c: f"({escaped(a, '%')} '%s-%s' % ({b}, {c}))", _TEXTS, inner, inner),
        st.builds(lambda a, b: f"('{{}}' {escaped(a, '{}')}).format({b})", _TEXTS, inner),
        st.builds(lambda a, b: f"({a!r} f'{{local_x}}' f{escaped(b, '{}')})", _TEXTS, _TEXTS),
        st.builds(lambda a, b: f"' '.join([{a}, {b}])", inner, inner),
    )


@given(st.recursive(_TEXTS.map(repr), _ways, max_leaves=5), st.data())
def test_every_character_is_traced_to_a_literal(knowledge, code, data):
    easyconfig = read(f"local_x = 'x y'\nconfigopts = {code}\n", knowledge)
    placed = placed_text(easyconfig.get("configopts"))
    assert placed.text == eval(code, {"local_x": "x y"})
    assert all(placed.literal_at(index, index + 1) for index in range(len(placed.text)))
    if placed.text:
        index = data.draw(st.integers(0, len(placed.text) - 1))
        names = {}
        exec(easyconfig.source.edited(placed.replace(index, index + 1, "<%'\"{\\>")).text, names)
        assert "<%'\"{\\>" in names["configopts"]


def test_hooks_have_commands_too(knowledge):
    code = b"""\
GCC = '$EBROOTGCC/bin/gcc'
def parse_hook(ec):
    ec['prebuildopts'] = f'export CC={GCC} X={ec.name} && ' + ec['prebuildopts']
    ec.update('postinstallcmds', ['ln -s %s b' % find(), 'wget x' if ec.version else 'true'])
    ec['description'] = 'wget x'
"""
    (file,) = subjects_of(SourceFile("/hooks.py", code), knowledge)
    commands = commands_of(file)
    assert [one.text for one in commands] == ["export CC=$EBROOTGCC/bin/gcc X=… && …", "ln -s … b", "wget x", "true"]
    assert file.source.line_of(commands[0].variables[0].span.start) == 1


def test_validity_and_words_agree_with_bash_on_released_commands(knowledge):
    commands = {}
    for path in random.Random(1).sample(released_easyconfigs(), 400):
        (file, *_) = subjects_of(SourceFile(str(path), path.read_bytes()), knowledge)
        commands.update({one.text: one for one in commands_of(file)})
    assert len(commands) > 300
    plain = []
    for text, command in commands.items():
        line = {"prefix": "{} x", "arguments": "x {}", "whole": "{}"}[command.role].format(text)
        checked = subprocess.run(["bash", "-n", "-c", re.sub(r"%\(\w+\)s", "x", line)], capture_output=True)
        assert command.is_valid == (checked.returncode == 0), text
        # Nothing in these is expanded, so bash only takes their quotes off.
        plain += [word for word in command.words if not re.search(r"[$`%*?[{~(\n]", word.written)]
    printed = subprocess.run(
        ["bash", "-c", f"printf '%s\\n' {' '.join(one.written for one in plain)}"], capture_output=True, text=True
    )
    assert len(plain) > 30
    assert printed.stdout.splitlines() == plain


@given(
    st.lists(
        st.sampled_from([*"\"'`$(){}<>|&;#\\\n =", "<<", "EOF", "a", "if ", "do ", "%(x)s", "é", "\0"]), max_size=25
    )
)
def test_any_text_gives_answers_within_the_text(pieces):
    text = "".join(pieces)
    for parameter in ("", "prebuildopts", "buildopts"):
        line = CommandLine(text, parameter)
        for part in (*line.calls, *line.words, *line.operators, *line.variables):
            assert 0 <= part.start < part.end <= len(text)


@pytest.mark.parametrize("text", ["a <<X " * 500, "a <<" + "X" * 1019, "$(" * 9000, "a && " * 3000 + "b", "'" * 10**6])
def test_extreme_text_is_survived(text):
    assert len(CommandLine(text).calls) in (0, 1, 3001)


def test_an_option_may_take_the_next_word():
    (call,) = CommandLine("CC=gcc make -j 4 --prefix 'a b' -j -k all").calls
    options = call.options(["-j", "--prefix"])
    assert options == ["CC=gcc", "-j=4", "--prefix=a b", "-j", "-k", "all"]
    assert (options[2].key, options[2].argument, options[2].written) == ("--prefix", "a b", "--prefix 'a b'")
    assert CommandLine("export A=1").calls[0].options() == ["A=1"]


def test_calls_in_blocks_are_not_at_the_top_level():
    line = CommandLine("a && (b) && if c; then d; fi; for x in y; do e; done; f $(g) | h; { i; }")
    assert [call.program for call in line.calls if call.is_top_level] == ["a", "f", "h"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ('a "b', '"', True),
        ('a "b"', " c", False),
        ("a ", "'b'", False),
        ("a $(b ", "c)", True),
        ("cat <<X\na", "b\nX\nc", True),
        ("cat <<X\nab\nX\nc", "d", False),
        ("a 'never", " closed", True),
    ],
)
def test_enclosed_places(before, after, expected):
    assert CommandLine(before + after).is_enclosed(len(before)) == expected


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("configopts = '-a -x  -b'", "configopts = '-a -b'"),
        ("configopts = '-a -x'", "configopts = '-a'"),
        ("configopts = '-x '", ""),
        ("configopts = '-a '\nconfigopts += '-x'", "configopts = '-a '"),
        ("configopts = '-x '\nconfigopts += '-a'", "configopts = '-a'"),
        (
            "configopts = '-a'\nconfigopts += ' -x '\nconfigopts += '-b'",
            "configopts = '-a'\nconfigopts += ' '\nconfigopts += '-b'",
        ),
        ("configopts = ' '.join(['-a', '-x', '-b'])", "configopts = ' '.join(['-a', '-b'])"),
        ("configopts = ['-x', '-a']", "configopts = ['', '-a']"),
        ("configopts = '-x %s 5%%' % name", "configopts = '%s 5%%' % name"),
        ("configopts = '-a -' + 'x'", "configopts = '-a -' + 'x'"),
    ],
)
def test_a_word_is_removed_with_what_only_holds_it(knowledge, code, left):
    easyconfig = read(f"{code}\n", knowledge)
    command = commands_of(easyconfig)[0]
    (word,) = [word for word in command.words if word == "-x"]
    lines = easyconfig.source.edited(command.remove(word)).lines
    assert [line for line in lines if line.startswith("configopts")] == left.splitlines()


def test_a_word_is_removed_from_a_hook(knowledge):
    (file,) = subjects_of(SourceFile("/hooks.py", b"def parse_hook(ec):\n    ec['buildopts'] += ' -x -a'\n"), knowledge)
    (command,) = commands_of(file)
    assert file.source.edited(command.remove(command.words[0])).lines[1] == "    ec['buildopts'] += ' -a'"


def test_items_made_of_adjacent_literals(knowledge):
    code = """\
configopts = 'no' 'item'
local_all = ' && '.join(['a\\n' r'\\n', 'b', ('c' 'd')])
sanity_check_paths = {'files': ['e'  # a comment
                                'f%s' % name]}
"""
    easyconfig = read(code, knowledge)
    items = split_items(easyconfig.source, easyconfig.tree)
    assert [
        ([part.text for part in one.fragments], one.name, one.separator, one.is_parenthesised) for one in items
    ] == [
        (["a\n", "\\n"], "local_all", " && ", False),
        (["c", "d"], "local_all", " && ", True),
        (["e", "f%s"], "files", None, False),
    ]


@pytest.mark.parametrize("name", ["zlib", "GTK+", "intel-compilers", "deal.II", "R-bundle-CRAN", "json_c"])
def test_root_variables_are_easybuilds(name):
    from easybuild.tools.modules import get_software_root_env_var_name

    assert root_variable(name) == get_software_root_env_var_name(name)


def test_which_compilers_a_toolchain_is_based_on(knowledge):
    toolchains = ["foss", "GCC", "GCCcore", "intel", "system", "unheard-of"]
    assert [name for name in toolchains if is_based_on(name, "GCC", knowledge)] == ["foss", "GCC", "GCCcore"]
    assert [name for name in toolchains if is_based_on(name, "intel-compilers", knowledge)] == ["intel"]


def test_variables_in_single_quotes_may_be_expanded_later():
    line = CommandLine("""make CC='${A}/cc $B' "$C" && echo '$NO' && echo '$D' > f && grep '$NO' f; sed 's|x$NO|$E|'""")
    assert [line.text[one.start : one.end] for one in line.passed_variables] == ["${A}", "$B", "$D", "$E"]


def test_launchers_and_stray_options():
    assert programs("timeout -k 1 5m nice -n 9 make") == ["make"]
    assert [call.options() for call in CommandLine("\n  -DA=a/b -DB\n", "configopts").calls] == [["-DA=a/b", "-DB"]]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("local_d = '--debug -a'\nconfigopts = '--x %s' % local_d\n", "local_d = '-a'\n"),
        ("local_d = '--debug -a'\nconfigopts = '--x %s' % local_d\nmodloadmsg = local_d\n", None),
        ("postinstallcmds = ['true', '--debug']\n", "postinstallcmds = ['true']\n"),
        ("configopts = '--debug;80 -a'\n", None),
    ],
)
def test_removing_a_word_changes_nothing_else(knowledge, code, expected):
    easyconfig = read(code, knowledge)
    (edits,) = [one.remove(word) for one in commands_of(easyconfig) for word in one.words if word == "--debug"]
    assert expected in easyconfig.source.edited(edits).text if expected else not edits


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("installopts = 'V=1'", ("make", "install")),
        ("configure_cmd = './autogen.sh && ../configure'\nconfigopts = '--x'", ("../configure",)),
        ("runtest = 'check'\ntestopts = 'V=1'", ("make", "check")),
        ("easyblock = 'CMakeMake'\nruntest = True\ntestopts = '-V'", ("ctest",)),
        ("easyblock = 'CMakeNinja'\nruntest = 'test'", ("ninja",)),
        ("easyblock = 'MesonNinja'\nruntest = 'meson test'\ntestopts = '-v'", ("meson", "test")),
        (
            "easyblock = 'PythonBundle'\nexts_default_options = {'installopts': '-v'}\nexts_list = ['a']",
            ("pip", "install"),
        ),
        ("easyblock = 'MakeCp'\nconfigopts = '--x'", None),
        ("easyblock = 'EB_HDF5'\nbuildopts = 'V=1'", None),
        ("postinstallcmds = ['true']", None),
    ],
)
def test_the_command_of_a_step(knowledge, code, expected):
    commands = sorted(commands_of(read(f"{code}\n", knowledge)), key=lambda command: command.span)
    assert (commands[-1].step_call and commands[-1].step_call.words) == expected


def test_special_variables_and_here_documents():
    line = CommandLine("""echo "$@ \\$1 $$" '$2' ${3:-x} && cat > a <<EOF\n$0 $A\nEOF\ncat <<'EOF'\n$*\nEOF""")
    assert [one.name for one in line.special_variables] == ["@", "3", "0"]
    assert [one.document for one in line.calls[1].redirections] == [None, "$0 $A\n"]


def test_options_that_are_joined_to_the_next_word():
    call = CommandLine("cmake -D A=1 -j 4").calls[0]
    assert call.options(["-j"], joined=["-D"]) == ["-DA=1", "-j=4"]
