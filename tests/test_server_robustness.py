"""The server lives through bad rules and bad messages, gives up outdated work, and writes no file of the user's."""

import os
import random
import re
import shutil
import subprocess
import sys
import time

import pytest

from tests.editor import CURSOR, PATIENCE, Editor
from tests.git_repository import PIN, easyconfig, path_of
from tests.support import FIXTURES, PROJECT, RELEASE

# Each rule logs its run. The first waits for as long as a file is there that the text names.
PLUG_IN = '''
import os, sys, time
from ecreview.api import Easyconfig, Severity, rule

def log(easyconfig, name):
    with open(os.environ["RULE_LOG"], "a") as stream:
        print(name, easyconfig.name, easyconfig.version, file=stream)

@rule(Severity.WARNING)
def aa_first(easyconfig: Easyconfig):
    """Waits."""
    log(easyconfig, "first")
    while os.path.exists(easyconfig.text("usage") or ""):
        time.sleep(0.01)
    print("Content-Length: noise")
    if easyconfig.version == "crash":
        raise KeyError("boom")
    if easyconfig.version == "exit":
        sys.exit(3)
    yield from ()

@rule(Severity.WARNING)
def zz_last(easyconfig: Easyconfig):
    """Logs."""
    log(easyconfig, "last")
    yield from ()
'''


@pytest.fixture(scope="module")
def server(knowledge, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug-in")
    (folder / "odd_rules.py").write_text(PLUG_IN)
    (folder / "odd-1.dist-info").mkdir()
    (folder / "odd-1.dist-info" / "METADATA").write_text("Name: odd\nVersion: 1\n")
    (folder / "odd-1.dist-info" / "entry_points.txt").write_text("[ecreview.checks]\nodd = odd_rules\n")
    log = tmp_path_factory.mktemp("log") / "log"
    with Editor(env={"PYTHONPATH": str(folder), "RULE_LOG": str(log)}) as editor:
        editor.log = log
        yield editor


@pytest.fixture
def odd(server):
    server.log.write_text("")
    yield server
    for path in list(server.texts):
        server.close(path)


def held_up(odd, path, gate):
    """Leaves the server in the middle of a check, until the gate is deleted."""
    gate.touch()
    odd.change(path, easyconfig(version="slow", dependencies=[PIN], extra=f"usage = '{gate}'"))
    deadline = time.monotonic() + PATIENCE
    while "first demo slow" not in odd.log.read_text() and time.monotonic() < deadline:
        time.sleep(0.01)


def read_by_server(editor):
    """Once this is answered, all earlier messages have been read. It does not wait for the engine."""
    editor.request("textDocument/hover", textDocument={"uri": "none:"}, position={"line": 0, "character": 0})


@pytest.mark.parametrize("version", ["crash", "exit"])
def test_a_crash_in_a_rule_is_logged_and_the_rest_go_on(odd, checkout, version):
    path, library = checkout.top / path_of(), checkout.top / path_of("library")
    odd.open(path, easyconfig(version=version, dependencies=[PIN, "('library', '1.0')"]))
    assert {"hardcoded-toolchain", "unresolved-dependency"} <= set(odd.rules(path))
    assert odd.told("window/logMessage", f"rule aa-first crashed: {'KeyError' if version == 'crash' else 'SystemExit'}")
    odd.open(library, easyconfig("library"))
    odd.rules(path, lambda rules: "unresolved-dependency" not in rules)


def test_outdated_work_is_given_up_and_never_published(odd, checkout, tmp_path):
    path = checkout.top / path_of()
    odd.open(path, easyconfig())
    odd.diagnostics(path)
    held_up(odd, path, tmp_path / "gate")
    name, start = {"uri": path.as_uri()}, {"line": 2, "character": 1}
    cancelled = odd.start_request("textDocument/hover", textDocument=name, position=start)
    late = odd.start_request("textDocument/formatting", textDocument=name, options={"tabSize": 4, "insertSpaces": True})
    odd.notify("$/cancelRequest", id=cancelled)
    assert odd.response(cancelled)["error"]["code"] == -32800
    for number in range(20):
        odd.change(path, easyconfig(version=str(number)))
    read_by_server(odd)
    (tmp_path / "gate").unlink()
    assert "hardcoded-toolchain" not in odd.rules(path)
    assert odd.response(late)["error"]["code"] == -32801
    assert [one["version"] for one in odd.published(path)] == [1, 22]
    assert odd.log.read_text().splitlines()[2:] == ["first demo slow", "first demo 19", "last demo 19"]


def test_a_file_that_is_closed_during_its_check_gets_no_findings(odd, checkout, tmp_path):
    path, other = checkout.top / path_of(), checkout.top / path_of("other")
    odd.open(path, easyconfig())
    held_up(odd, path, tmp_path / "gate")
    odd.close(path)
    odd.open(other, easyconfig("other"))
    read_by_server(odd)
    (tmp_path / "gate").unlink()
    odd.diagnostics(other)
    assert odd.published(path)[-1] == {"uri": path.as_uri(), "diagnostics": []}


def test_an_edit_redoes_only_the_buffers_that_rest_on_it(odd, checkout):
    paths = {name: checkout.top / path_of(name) for name in ("library", "user", "other")}
    for name, path in paths.items():
        odd.open(path, easyconfig(name, dependencies=["('library', '1.0')"] * (name == "user")))
    time.sleep(0.1)  # until the files' stamps can be trusted
    odd.saved()
    odd.change(paths["other"], odd.texts[paths["other"]] + "# settled\n")
    for path in paths.values():
        odd.diagnostics(path)
    odd.change(paths["library"], easyconfig("library", dependencies=["('absent', '1')"]))
    odd.rules(paths["user"], lambda rules: "unresolved-dependency" in rules)
    odd.log.write_text("")
    odd.change(paths["library"], easyconfig("library"))
    odd.rules(paths["user"], lambda rules: "unresolved-dependency" not in rules)
    assert sorted(re.findall(r"last (\w+)", odd.log.read_text())) == ["library", "user"]


def test_bad_messages_and_texts_do_not_end_it(odd, checkout):
    path = checkout.top / path_of()
    odd.send_bytes(b"{not json")
    odd.notify("textDocument/didOpen", textDocument={"uri": 5})
    odd.notify("textDocument/didChange", textDocument={"uri": "file:///never.eb", "version": 1}, contentChanges=[])
    assert odd.response(odd.start_request("no/such", a=1))["error"]["code"] == -32601
    odd.open(path, "")
    for text in ("\0", "a = '\ud800'\n", "a = " + "[" * 5000, "a = 'x' * 10**9\n", "while True:\n    pass\n"):
        odd.change(path, text)
        assert len(odd.diagnostics(path)) == 1
        for method in ("hover", "completion", "definition"):
            odd.request(
                f"textDocument/{method}", textDocument={"uri": path.as_uri()}, position={"line": 9, "character": 99}
            )
    assert not [one for one in odd.heard if "bug in ecreview" in str(one)]


def test_any_place_in_any_half_typed_file_gets_an_answer(editor, checkout):
    chance, path = random.Random(1), checkout.top / path_of()
    for sample in chance.sample(sorted(FIXTURES.glob("*/*-*/*.eb")), 25):
        text = sample.read_text(errors="replace")
        editor.open(path, text)
        for _ in range(4):
            place = chance.randrange(len(text) + 1)
            marked = text[:place] + CURSOR + text[place + chance.choice([0, 0, 1, 30]) :]
            for method in ("hover", "definition"):
                editor.at(method, path, marked)
        for item in (editor.at("completion", path, marked) or {"items": []})["items"][:1]:
            assert editor.edited(path, [item["textEdit"]])
        editor.close(path)


def test_the_first_answer_reads_little_of_a_repository(knowledge, tmp_path):
    """Of the release's 11,896 files. A few hundred more are the easyblocks, which are parsed once."""
    (tmp_path / "ecreview.toml").write_text(f'robot-paths = ["{RELEASE}"]')
    path = tmp_path / "demo-1.0-GCC-13.3.0.eb"
    spy = tmp_path / "spy"
    spy.mkdir()
    (spy / "sitecustomize.py").write_text(
        f"import sys\nlog = open({str(spy / 'log')!r}, 'ab', buffering=0)\n"
        "sys.addaudithook(lambda event, what: event == 'compile' and what[1] == '<unknown>' and log.write(b'. '))"
    )
    with Editor("--no-cache", env={"PYTHONPATH": str(spy)}) as editor:
        editor.open(path, easyconfig(dependencies=["('zlib', '0.1')"]))
        assert "unresolved-dependency" in editor.rules(path)
        assert 0 < len((spy / "log").read_text().split()) < 1500
        assert editor.shut_down() == 0


def test_it_writes_no_file_and_ends_with_its_input(knowledge, checkout):
    path = checkout.top / path_of()
    checkout.commit({path: easyconfig(dependencies=[PIN], extra="maxparallel=None  ")})
    before = {one: one.stat().st_ctime_ns for one in checkout.top.rglob("*")}
    with Editor(cwd=checkout.top) as editor:
        editor.open(path)
        assert editor.actions(path, editor.diagnostics(path)[0]) and editor.formatting(path)
        editor.notify("textDocument/didSave", textDocument={"uri": path.as_uri()})
        editor.process.stdin.close()
        assert editor.process.wait(PATIENCE) == 1
    assert {one: one.stat().st_ctime_ns for one in checkout.top.rglob("*")} == before


def test_without_the_extra_it_says_what_to_install():
    program = "import sys; sys.modules['pygls'] = None; from ecreview.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "server"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install '.[lsp]'" in done.stderr and "Traceback" not in done.stderr


NEOVIM_SESSION = """
local function await(condition) assert(vim.wait(120000, condition, 20), 'It took too long.') end
local function pinned()
  return vim.tbl_filter(function(one) return one.code == 'hardcoded-toolchain' end, vim.diagnostic.get(0))[1]
end
await(pinned)
io.write(vim.api.nvim_buf_get_text(0, pinned().lnum, pinned().col, pinned().end_lnum, pinned().end_col, {})[1])
vim.api.nvim_win_set_cursor(0, { pinned().lnum + 1, pinned().col })
vim.lsp.buf.code_action({ apply = true, filter = function(one) return one.title:find('(hardcoded', 1, true) end })
await(function() return not pinned() end)
vim.cmd('write')
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="it needs Neovim 0.11 or later")
def test_neovim_shows_a_finding_and_applies_its_fix(knowledge, checkout, tmp_path):
    """With the lines that the docs give."""
    path, text = (
        checkout.top / path_of(),
        easyconfig(extra=f"usage = '🙂'; dependencies = [{PIN}]").replace("\n", "\r\n"),
    )
    checkout.write({path: text})
    (tmp_path / "init.lua").write_text(re.search(r"(?s)```lua\n(.*?)```", (PROJECT / "docs/editors.md").read_text())[1])
    (tmp_path / "session.lua").write_text(NEOVIM_SESSION)
    folders = dict.fromkeys(("XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    environment = {
        **os.environ,
        **folders,
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
    }
    command = ["nvim", "--headless", "-u", "init.lua", path, "+luafile session.lua", "+quitall!"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=3 * PATIENCE)
    assert done.stdout and done.stdout in PIN, done.stderr
    assert path.read_bytes().decode() == text.replace(PIN, "('zlib', '1.3.1')")
