"""The readers of Lua and Tcl, against the languages' own parsers."""

import shutil
import subprocess

import pytest

from ecreview.api import footers_of
from tests.support import easyconfig_of

LUA = """-- a comment
local base, n = os.getenv("BASE") or '/opt', 31
if mode() == "load" and not isloaded("a") then load("a") elseif n >= 2 then n = -n else unload "a" end
for key, value in pairs({A = 1, ["B"] = {2; 3}}) do setenv(key, value .. [[x]]) end
local function twice(text, ...) return text:rep(2), #text end
while n > 0 do n = n - 1; break end --[==[ long ]==]
repeat execute{cmd = "echo \\"hi\\"", modeA = {"load"}} until true
"""
TCL = """# a comment
set base "[file dirname $root]/a b"; append-path --delim {;} A ${base}
if {[is-loaded a]} then {
    setenv B $::env(C)/\\$d
} else { puts stderr \\
    "none" }
"""


def footer(parameter, text, knowledge):
    (found,) = footers_of(easyconfig_of(f"{parameter} = {text!r}\n", knowledge))
    return found


@pytest.mark.skipif(not shutil.which("luac"), reason="needs luac")
def test_lua_is_judged_as_by_luac(knowledge):
    # Where `break` and `...` may stand is no matter of the grammar.
    code = LUA.replace("; break", "")
    for text in [LUA, *(code[:at] + code[at + 1 :] for at in range(len(code)))]:
        is_valid = subprocess.run(["luac", "-p", "-"], input=text, text=True, capture_output=True).returncode == 0
        assert (footer("modluafooter", text, knowledge).fault is None) == is_valid, text


@pytest.mark.skipif(not shutil.which("tclsh"), reason="needs tclsh")
def test_what_tclsh_finds_incomplete_has_a_fault(knowledge):
    texts = [TCL[:end] for end in range(1, len(TCL)) if not TCL[:end].endswith(("\\", "\\\n"))]
    script = "".join(f"puts [info complete [binary format H* {text.encode().hex()}]]\n" for text in texts)
    verdicts = subprocess.run(["tclsh"], input=script, text=True, capture_output=True).stdout.split()
    for text, verdict in zip(texts, verdicts):
        is_in_a_variable = "${" in text[-6:] or "env(" in text[-5:]
        assert is_in_a_variable or (footer("modtclfooter", text, knowledge).fault is None) == (verdict == "1"), text
    assert len(verdicts) == len(texts)


@pytest.mark.parametrize(
    ("parameter", "text"),
    [
        ("modluafooter", 'setenv("A", pathJoin(root, "b") .. ":" .. os.getenv("C"))'),
        ("modtclfooter", 'setenv A "$root/b:$::env(C)"'),
    ],
)
def test_both_languages_give_the_same_arguments(parameter, text, knowledge):
    found = footer(parameter, text, knowledge)
    assert found.statements[0].arguments == ["A", "%(installdir)s/b:${C}"]
    assert [one.name for one in found.environment] == ["C"]


@pytest.mark.parametrize(("parameter", "text"), [("modluafooter", "f" + "(" * 5000), ("modtclfooter", "[" * 5000)])
def test_what_is_nested_too_deeply_is_unknown(parameter, text, knowledge):
    assert not footers_of(easyconfig_of(f"{parameter} = {text!r}\n", knowledge))
