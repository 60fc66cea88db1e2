"""Code actions and formatting give what `--fix` would, as edits of the buffer."""

import pytest

from tests.editor import Editor
from tests.git_repository import PIN, easyconfig, path_of

UNTIDY = easyconfig(dependencies=[PIN], extra="maxparallel=None  \nusage = '🙂 é'\nprebuildopts = 'export A=1 && '")


def finding(editor, path, rule):
    return next(one for one in editor.diagnostics(path) if one["code"] == rule)


def titled(actions, words):
    (action,) = [one for one in actions if words in one["title"]]
    return action


def test_each_fix_is_a_quick_fix_and_unsafe_ones_are_marked(editor, checkout):
    path = checkout.top / path_of()
    editor.open(path, UNTIDY)
    for rule, is_safe in (("hardcoded-toolchain", False), ("parameter-order", True), ("trailing-whitespace", True)):
        diagnostic = finding(editor, path, rule)
        action = titled(editor.actions(path, diagnostic, only=["quickfix"]), f"({rule}")
        assert (action["kind"], action["diagnostics"]) == ("quickfix", [diagnostic])
        assert ("unsafe" not in action["title"], action["isPreferred"]) == (is_safe, is_safe)
        editor.change(path, editor.after(path, action))
        assert rule not in editor.rules(path)
    assert "('zlib', '1.3.1')," in editor.texts[path]
    assert not path.exists()


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("shape", ["{}\n", "\ufeff{}"], ids=["plain", "marked and unended"])
def test_fix_all_and_formatting_equal_the_command(editor, checkout, ecreview, newline, shape):
    path, text = checkout.top / path_of(), shape.format(UNTIDY.rstrip()).replace("\n", newline)
    editor.open(path, text)
    (action,) = editor.actions(path, only=["source.fixAll"])
    results = editor.after(path, action), editor.edited(path, editor.formatting(path))
    for result, options in zip(results, ((), ("--select", "layout"))):
        checkout.write({path: text})
        ecreview("check", "--fix", *options, path)
        assert result == path.read_bytes().decode() != text
    assert PIN in results[0] and "maxparallel" not in results[0] and "maxparallel = None" in results[1]
    editor.change(path, results[0])
    assert editor.actions(path, only=["source.fixAll"]) == editor.formatting(path) == []


def test_only_the_kinds_that_are_asked_for(editor, checkout):
    path = checkout.top / path_of()
    editor.open(path, UNTIDY)
    diagnostic = finding(editor, path, "hardcoded-toolchain")

    def kinds(**context):
        return {one["kind"] for one in editor.actions(path, diagnostic, **context)}

    assert kinds() == {"quickfix", "source.fixAll"}
    assert kinds(triggerKind=2) == {"quickfix"}
    assert kinds(only=["source"]) == {"source.fixAll"}
    assert kinds(only=["source.fixAll.ecreview"], triggerKind=2) == {"source.fixAll.ecreview"}
    assert kinds(only=["source.fixAll.other", "refactor"]) == set()


@pytest.mark.parametrize(
    ("name", "text", "rule", "written"),
    [
        (path_of(), UNTIDY, "hardcoded-toolchain", f"{PIN},  # ecreview: ignore[hardcoded-toolchain]\n"),
        (path_of(), easyconfig(extra="usage = 'a' "), "trailing-whitespace", "ignore[trailing-whitespace]\nusage"),
        (
            path_of(),
            easyconfig(extra="configopts = a + b_c  # ecreview: ignore[glued-options] on purpose"),
            "undefined-name",
            "ignore[glued-options, undefined-name] on purpose",
        ),
        (
            path_of(),
            easyconfig(extra='usage = """One\nand %(nmae)s\ntwo"""'),
            "broken-template",
            '# ecreview: ignore[broken-template]\nusage = """One\nand %(nmae)s\n',
        ),
        (
            path_of(),
            easyconfig(extra="usage = 'One ' + \\\n    other + \\\n    'two'"),
            "undefined-name",
            "# ecreview: ignore[undefined-name]\nusage",
        ),
        (
            path_of(),
            easyconfig(dependencies=[f"{PIN},  # {'words ' * 12}"]),
            "hardcoded-toolchain",
            "    # ecreview: ignore[hardcoded-toolchain]\n    ('zlib'",
        ),
        (path_of(), easyconfig(extra="usage = 'a'\n  "), "trailing-whitespace", "\n# ecreview: ignore[trailing-"),
        (path_of(), easyconfig(), "missing-sanity-commands", "# ecreview: ignore[missing-sanity-commands]"),
        (
            "stack.yml",
            "easyconfigs:\n  - absent-1.0.eb\n",
            "unresolved-easystack-entry",
            "  - absent-1.0.eb  # ecreview: ",
        ),
    ],
    ids=["line", "white space", "joined", "string", "backslash", "no room", "blank", "taken for a reason", "easystack"],
)
def test_a_suppression_removes_its_finding_and_brings_none(editor, checkout, name, text, rule, written):
    path = checkout.top / name
    editor.open(path, text)
    others = [one for one in editor.rules(path) if one != rule]
    actions = editor.actions(path, finding(editor, path, rule), only=["quickfix"])
    here, everywhere = (editor.after(path, titled(actions, f"Suppress {rule} {one}")) for one in ("here", "in this"))
    assert written in here
    for result in (here, everywhere):
        editor.change(path, result)
        assert editor.rules(path) == others


def test_a_file_that_does_not_parse_has_no_action(editor, checkout):
    path = checkout.top / path_of()
    editor.open(path, "name  =  (\n")
    assert editor.actions(path, finding(editor, path, "syntax-error")) == editor.formatting(path) == []


def test_an_editor_that_can_gets_versioned_edits_and_is_asked_to_watch(knowledge, checkout):
    path = checkout.top / path_of()
    abilities = {"workspaceEdit": {"documentChanges": True}, "didChangeWatchedFiles": {"dynamicRegistration": True}}
    with Editor("--stdio", "--profile", "site", capabilities={"workspace": abilities}) as editor:
        asked = editor.wait_for(lambda one: one.get("method") == "client/registerCapability")
        assert asked["params"]["registrations"][0]["method"] == "workspace/didChangeWatchedFiles"
        editor.open(path, UNTIDY + "local_a = b_c\n")
        assert editor.rules(path) == ["undefined-name"]
        (change,) = editor.actions(path, editor.diagnostics(path)[0])[0]["edit"]["documentChanges"]
        assert change["textDocument"] == {"uri": path.as_uri(), "version": 1}
