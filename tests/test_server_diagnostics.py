"""The server's findings are those of `ecreview check`, and follow whatever they rest on."""

import hashlib
import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.editor import Editor
from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.gnu_patch import tar_of
from tests.support import FIXTURES

SEVERITIES = {"error": 1, "warning": 2, "hint": 4}
UNRESOLVED, PINNED = "unresolved-dependency", "hardcoded-toolchain"
USER = easyconfig(dependencies=["('library', '2.0')"])


def has(rule):
    return lambda rules: rule in rules


def lacks(rule):
    return lambda rules: rule not in rules


def test_they_equal_those_of_check_on_the_same_text(editor, checkout, ecreview):
    checkout.write({"ecreview.toml": 'profile = "strict"\n'})
    samples = [min(folder.glob("*.eb"), default=None) for folder in sorted(FIXTURES.glob("*/*-*"))[::16]]
    files = {path_of(f"demo{number}"): one.read_bytes() for number, one in enumerate(filter(None, samples))}
    files["hooks.py"] = b"def parse_hook(ec):\n    ec['confgopts'] = 1\n\n\ndef pre_bild_hook(self):\n    pass\n"
    files["stack.yml"] = b"easyconfigs:\n  - absent-1.0.eb:\n      options:\n        form-pr: 1\n"
    assert len(files) > 6
    for name, content in files.items():
        path = checkout.top / name
        editor.open(path, content.decode())
        published = editor.diagnostics(path)
        checkout.write({name: content})
        expected = json.loads(ecreview("check", "--format", "json", name, cwd=checkout.top).stdout)["findings"]
        assert expected
        assert [
            (
                one["code"],
                one["severity"],
                one["message"],
                *(one["range"][side]["line"] + 1 for side in ("start", "end")),
            )
            for one in published
        ] == [
            (one["rule"], SEVERITIES[one["severity"]], one["message"], one["line"], one["end_line"]) for one in expected
        ]


def test_they_follow_each_change_and_link_to_the_rule(editor, checkout):
    path = checkout.top / path_of()
    checkout.write({path_of(): easyconfig()})
    editor.open(path)
    assert PINNED not in editor.rules(path)
    editor.change(path, easyconfig(dependencies=[PIN]))
    (finding,) = [one for one in editor.diagnostics(path) if one["code"] == PINNED]
    link = urlsplit(finding["codeDescription"]["href"])
    assert (finding["source"], link.fragment) == ("ecreview", PINNED)
    assert link.scheme == "https" or f"## {PINNED}\n" in Path(unquote(link.path)).read_text()
    editor.change(path, "name = (\n")
    assert editor.rules(path) == ["syntax-error"]
    editor.close(path)
    editor.wait_for(lambda one: one.get("params") == {"uri": path.as_uri(), "diagnostics": []})
    assert path.read_text() == easyconfig()


@pytest.mark.parametrize("start", ["", "\ufeff"], ids=["plain", "marked"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
def test_positions_count_as_the_editor_does(editor, checkout, newline, start):
    assert_positions(editor, checkout.top / path_of(), newline, start)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-32"])
def test_the_editor_may_choose_another_unit(knowledge, checkout, encoding):
    with Editor(capabilities={"general": {"positionEncodings": [encoding, "utf-16"]}}) as editor:
        assert editor.capabilities["positionEncoding"] == encoding
        assert_positions(editor, checkout.top / path_of(), "\n", "")


def assert_positions(editor, path, newline, start):
    lines = "docurls = ['🙂é', first_nme]\n# a \x0c page and a \u2028 line\n" + easyconfig(extra="usage = '𝄞é' + secnd")
    editor.open(path, start + lines.replace("\n", newline))
    editor.change(path, editor.texts[path].replace("secnd", "'🙂' + second_nme"))
    names = [editor.text_in(path, one["range"]) for one in editor.diagnostics(path) if one["code"] == "undefined-name"]
    assert names == ["first_nme", "second_nme"]


def test_another_buffer_counts_as_a_file_of_the_repository(editor, checkout):
    user, library = checkout.top / path_of(), checkout.top / path_of("library", "2.0")
    editor.open(user, USER)
    assert UNRESOLVED in editor.rules(user)
    editor.open(library, easyconfig("library", "2.0"))
    editor.rules(user, lacks(UNRESOLVED))
    editor.change(library, easyconfig("library", "2.0", ["('absent', '1')"]))
    editor.rules(user, has(UNRESOLVED))
    editor.change(library, easyconfig("library", "2.0"))
    editor.rules(user, lacks(UNRESOLVED))
    editor.diagnostics(library)
    editor.close(library)
    assert UNRESOLVED in editor.rules(user, has(UNRESOLVED))


def test_opening_a_file_does_not_move_it_before_its_namesake(editor, tmp_path):
    site, name = GitRepository(tmp_path), "library-2.0-GCC-13.3.0.eb"
    site.write({".git/HEAD": "", f"current/{name}": easyconfig("library", "2.0")})
    site.write({f"old/{name}": easyconfig("library", "2.0", ["('absent', '1')"])})
    editor.open(tmp_path / "old" / name)
    editor.open(tmp_path / "demo.eb", USER)
    assert UNRESOLVED not in editor.rules(tmp_path / "demo.eb")


@pytest.mark.parametrize("linked", ["user", "library"])
def test_a_buffer_that_is_reached_through_a_link(editor, checkout, tmp_path, linked):
    (tmp_path / "link").symlink_to(checkout.top)
    tops = {"user": checkout.top, "library": checkout.top, linked: tmp_path / "link"}
    editor.open(tops["library"] / path_of("library", "2.0"), easyconfig("library", "2.0"))
    editor.open(tops["user"] / path_of(), USER)
    assert UNRESOLVED not in editor.rules(tops["user"] / path_of())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_an_encoding_that_the_editor_hides(editor, checkout, encoding):
    path, text = checkout.top / path_of(), easyconfig(extra="usage = 'é' ")
    checkout.write({path: text.encode(encoding)})
    editor.open(path, text)
    assert "syntax-error" in editor.rules(path)
    assert "\ufeff" not in editor.edited(path, editor.formatting(path))


@pytest.mark.parametrize("is_told", [True, False], ids=["told", "untold"])
def test_a_dependency_that_comes_and_goes_on_disk(editor, checkout, is_told):
    user, library = checkout.top / path_of(), path_of("library", "2.0")
    editor.open(user, USER)
    assert UNRESOLVED in editor.rules(user)
    for content, until in ((easyconfig("library", "2.0"), lacks), (None, has)):
        checkout.write({library: content})
        if is_told:
            editor.saved(checkout.top / library)
        editor.rules(user, until(UNRESOLVED))


def test_a_patch_on_disk_or_in_a_buffer(editor, checkout):
    content = b"Author: Ren\xe9e\r\n--- a/x\r\n+++ b/x\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n"
    user = checkout.top / path_of()
    patch = user.with_name("demo-1.0_fix.patch")
    listed = f"patches = ['{patch.name}']\nchecksums = ['{hashlib.sha256(content).hexdigest()}']"
    editor.open(user, easyconfig(extra=listed))
    assert "missing-patch" in editor.rules(user)
    checkout.write({patch: content})
    editor.saved(patch)
    sound = editor.rules(user, lacks("missing-patch"))
    as_shown = content.decode("latin-1").replace("\r\n", "\n")
    editor.open(patch, as_shown)
    editor.diagnostics(patch)
    editor.change(user, editor.texts[user] + "# merely opening it changes nothing\n")
    assert editor.rules(user) == sound
    editor.change(patch, as_shown.replace("+b", "+c"))
    assert len(editor.rules(user, lambda rules: rules != sound)) == len(sound) + 1


def test_settings_and_the_baseline(editor, checkout, ecreview):
    path = checkout.top / path_of()
    checkout.write({path_of(): easyconfig(dependencies=[PIN])})
    editor.open(path)

    def after(settings, until):
        checkout.write({"ecreview.toml": settings})
        editor.notify("textDocument/didSave", textDocument={"uri": (checkout.top / "ecreview.toml").as_uri()})
        return editor.rules(path, until)

    assert PINNED in editor.rules(path)
    after(f'ignore = ["{PINNED}"]', lacks(PINNED))
    after("", has(PINNED))
    assert after('exclude = ["demo"]', lacks(PINNED)) == []
    after("", has(PINNED))
    assert after('profile = "strcit"', lacks(PINNED)) == []
    assert "`strict`" in editor.told("window/showMessage", "`profile` must be")["message"]
    after("", has(PINNED))
    ecreview("check", "--baseline", "old.json", "--update-baseline", path_of(), cwd=checkout.top)
    after('baseline = "old.json"\nrobot-paths = ["nowhere"]', lacks(PINNED))
    assert editor.told("window/logMessage", "nowhere, which does not exist")
    checkout.write({"old.json": '{"version": 1, "files": {}}'})
    editor.rules(path, has(PINNED))


def test_a_switch_of_branch(editor, checkout):
    checkout.branch()
    checkout.commit({path_of("library", "2.0"): easyconfig("library", "2.0")})
    path = checkout.top / path_of()
    editor.open(path, USER)
    assert UNRESOLVED not in editor.rules(path)
    checkout.switch("develop")
    editor.rules(path, has(UNRESOLVED))
    checkout.switch("topic")
    editor.rules(path, lacks(UNRESOLVED))


def test_a_sites_easyblock_outside_its_tree_and_in_a_buffer(editor, tmp_path):
    code = "from easybuild.easyblocks.generic.configuremake import ConfigureMake\nclass Own(ConfigureMake):\n    pass\n"
    path, easyblock = tmp_path / "site" / "demo-1.0-GCC-13.3.0.eb", tmp_path / "blocks" / "own.py"
    path.parent.mkdir(), easyblock.parent.mkdir()
    (path.parent / "ecreview.toml").write_text('easyblock-paths = ["../blocks"]\nselect = ["unknown-easyblock"]')
    editor.open(path, easyconfig().replace("ConfigureMake", "Own"))
    assert editor.rules(path) == ["unknown-easyblock"]
    easyblock.write_text(code)
    editor.rules(path, lacks("unknown-easyblock"))
    editor.open(easyblock, code.replace("Own", "Other"))
    editor.rules(path, has("unknown-easyblock"))


def test_a_source_that_appears_in_the_source_path(editor, checkout, tmp_path):
    path = checkout.top / path_of()
    (tmp_path / "sources").mkdir()
    checkout.write({"ecreview.toml": 'source-path = ["../sources"]'})
    editor.open(path, easyconfig(extra=f"sources = ['demo.tar.gz']\nchecksums = ['{'a1' * 32}']"))
    assert "checksum-mismatch" not in editor.rules(path)
    checkout.write({tmp_path / "sources" / "d" / "demo" / "demo.tar.gz": tar_of({"demo/README": "Text"})})
    editor.rules(path, has("checksum-mismatch"))


def test_other_files_are_left_alone(editor, checkout):
    script, notes = checkout.top / "setup.py", checkout.top / "notes.txt"
    editor.open(notes, "name = (")
    old = {"uri": f"git:{checkout.top / path_of()}?HEAD", "version": 1, "languageId": "python", "text": "name = ("}
    editor.notify("textDocument/didOpen", textDocument=old)
    editor.open(script, "import os, sys  \nprint(")
    assert editor.diagnostics(script) == []
    assert editor.formatting(script) == [] and editor.formatting(notes) is None
    assert not [one for one in editor.heard if one.get("params", {}).get("diagnostics")]
