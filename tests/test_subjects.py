"""A rule is handed what its annotations ask for. The plug-ins here are registered as pip registers them."""

import json
import os
from collections import defaultdict

import pytest

from tests.support import DEMO, completed

PRELUDE = "from ecreview.api import *\n"
BUNDLE = completed("""\
easyblock = 'Bundle'

builddependencies = [('CMake', '3.29.3')]
dependencies = [('zlib', '1.3.1')]

components = [
    ('core', '2.0', {
        'easyblock': 'ConfigureMake',
        'source_urls': ['https://example.org'],
        'sources': ['core-2.0.tar.gz'],
        'patches': ['core.patch'],
        'preconfigopts': 'autoreconf && ',
    }),
]

exts_defaultclass = 'PythonPackage'
exts_list = [('extra', '3.0', {'preinstallopts': 'cd python && '})]

postinstallcmds = ['strip bin/demo']
""")
FILES = {
    DEMO: BUNDLE,
    "hooks.py": "def parse_hook(ec):\n    ec['prebuildopts'] = 'cd hooked && '\n",
    "stack.yml": "easyconfigs:\n  - zlib-1.3.1.eb\n",
    "core.patch": "Mends the build.\n",
    "broken.eb": "name = )\n",
}
# No selection of rules hides that a file was not checked.
UNPARSED = {"This does not parse: unmatched ')'"}


@pytest.fixture
def plug_in(ecreview, tmp_path):
    """Install the package `trial` with these modules. Gives a function that runs its rules on files."""
    packages = tmp_path / ".packages"

    def install(**modules):
        (packages / "trial").mkdir(parents=True)
        (packages / "trial-1.0.dist-info").mkdir()
        (packages / "trial-1.0.dist-info" / "METADATA").write_text("Metadata-Version: 2.1\nName: trial\nVersion: 1.0\n")
        (packages / "trial-1.0.dist-info" / "entry_points.txt").write_text("[ecreview.checks]\ntrial = trial\n")
        for name, code in {"__init__": "", **modules}.items():
            (packages / "trial" / f"{name}.py").write_text(code)
        return run

    def run(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        path = os.pathsep.join(filter(None, [str(packages), os.environ.get("PYTHONPATH")]))
        return ecreview("check", "--select", "trial", "--format", "json", *files, env={"PYTHONPATH": path})

    return install


def telling(name, parameters, told, options=""):
    """A rule whose findings tell what it was handed. Equal ones are reported once."""
    return f"""
@rule(Severity.WARNING{options})
def {name}({parameters}):
    yield Finding(Span(0, 0), str({told}))
"""


def messages(result):
    assert result.returncode in (0, 1), result.stderr
    by_rule = defaultdict(set)
    for finding in json.loads(result.stdout)["findings"]:
        by_rule[finding["rule"]].add(finding["message"])
    return by_rule


def test_each_kind_of_subject(plug_in):
    expected = {
        "Easyconfig": ("it.name", {"demo"}),
        "PythonFile": ("it.source.name", {"hooks.py"}),
        "Easystack": ("it.entries[0].file_name", {"zlib-1.3.1.eb"}),
        "PatchFile": ("it.source.name", {"core.patch"}),
        "BrokenFile": ("it.source.name", {"broken.eb"}),
        "Extension": ("it.name", {"extra"}),
        "Component": ("it.name", {"core"}),
        "Section": ("it.name", {"demo", "core", "extra"}),
        "Setting": (
            "it.name.endswith(('opts', 'cmds')) and f'{it.section.name} {it.name}'",
            {"False", "demo postinstallcmds", "core preconfigopts", "extra preinstallopts"},
        ),
        "Dependency": ("it.name", {"CMake", "zlib"}),
        "Source": ("it.filename", {"core-2.0.tar.gz", "extra-3.0.tar.gz"}),
        "Patch": ("it.filename", {"core.patch"}),
        "Download": ("it.filename", {"core-2.0.tar.gz", "core.patch", "extra-3.0.tar.gz"}),
        "Command": ("it.text", {"autoreconf && ", "cd python && ", "strip bin/demo", "cd hooked && "}),
    }
    rules = [telling(f"on_{kind.lower()}", f"it: {kind}", told) for kind, (told, _) in expected.items()]
    found = messages(plug_in(rules=PRELUDE + "".join(rules))(FILES))
    assert found.pop("syntax-error") == UNPARSED
    assert found == {f"on-{kind.lower()}": texts for kind, (_, texts) in expected.items()}


def test_what_comes_beside_the_subject(plug_in):
    kinds = "(type(first).__name__, type(second).__name__)"
    rules = [
        telling("file_first", "it: Dependency, first: Easyconfig, second: Repository", kinds),
        telling("file_last", "it: Dependency, first: Repository, second: Easyconfig", kinds),
        telling("bare", "it: Easyconfig, other", "type(other).__name__"),
        telling("in_easyconfigs", "it: Command, file: Easyconfig", "file.source.name"),
        telling("in_hooks", "it: Command, file: PythonFile", "(file.source.name, it.text)"),
    ]
    assert messages(plug_in(rules=PRELUDE + "".join(rules))(FILES)) == {
        "file-first": {"('Easyconfig', 'Repository')"},
        "file-last": {"('Repository', 'Easyconfig')"},
        "bare": {"Repository"},
        "in-easyconfigs": {DEMO},
        "in-hooks": {"('hooks.py', 'cd hooked && ')"},
        "syntax-error": UNPARSED,
    }


def test_every_spelling_of_an_annotation(plug_in):
    future, basics = "from __future__ import annotations\n", "from ecreview.api import Finding, Severity, Span, rule\n"
    spellings = {
        "quoted": ("", "'Extension'"),
        "renamed": ("from ecreview.api import Extension as Ext", "Ext"),
        "assigned": ("from ecreview.api import Extension\nPackage = Extension", "Package"),
        "dotted": ("import ecreview.api", "ecreview.api.Extension"),
        "through_api": ("from ecreview import api", "api.Extension"),
        "through_alias": ("import ecreview.api as ec", "ec.Extension"),
    }
    modules = {
        f"{name}{suffix}": f"{head}{basics}{imports}\n{telling(name + suffix, f'it: {annotation}', 'it.name')}"
        for name, (imports, annotation) in spellings.items()
        for suffix, head in (("", ""), ("_as_text", future))
    }
    guarded = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from ecreview.api import Extension\n"
    modules["never_imported"] = future + basics + guarded + telling("never_imported", "it: Extension", "it.name")
    assert messages(plug_in(**modules)({DEMO: BUNDLE})) == {name.replace("_", "-"): {"extra"} for name in modules}


def test_every_spelling_of_a_batch(plug_in):
    spellings = ["list[Easyconfig]", "typing.List['Easyconfig']", "'Sequence[Easyconfig]'", "abc.Iterable[Easyconfig]"]
    rules = [
        f"@rule(Severity.WARNING)\ndef batch{number}(files: {annotation}):\n"
        "    yield files[0], Finding(Span(0, 0), str(len(files)))\n"
        for number, annotation in enumerate(spellings)
    ]
    run = plug_in(rules=f"import typing\nfrom collections import abc\n{PRELUDE}{''.join(rules)}")
    assert messages(run({DEMO: BUNDLE, "other.eb": BUNDLE})) == {f"batch{number}": {"2"} for number in range(4)}


@pytest.mark.parametrize(
    ("parameters", "said"),
    [
        ("it: 'Dependancy'", ["takes `it: Dependancy`. There it can take Easyconfig, ", "Did you mean `Dependency`?"]),
        ("it: str", ["takes `it: str`"]),
        ("it", ["has no annotated first parameter"]),
        ("", ["has no annotated first parameter"]),
        ("it: Repository", ["Repository`. There it can take Easyconfig, "]),
        ("it: list[Dependency]", ["There it can take list[Easyconfig], "]),
        ("it: Patch", ["takes `it: trial.rules.Patch`"]),
        (
            "it: Dependency, file: PythonFile",
            ["takes `file: ", "There it can take Repository, Archives, Archives | None, Easyconfig."],
        ),
        ("it: Command, one: Easyconfig, other: PythonFile", ["takes `other: "]),
        ("it: Easyconfig, *, repository: Repository", ["takes `repository` only by keyword"]),
    ],
)
def test_an_unknown_annotation_stops_the_run(plug_in, parameters, said):
    result = plug_in(rules=f"{PRELUDE}class Patch: ...\n{telling('odd', parameters, 1)}")({DEMO: BUNDLE})
    assert (result.returncode, result.stdout) == (2, "")
    assert "The plug-in trial cannot be loaded: TypeError: The rule odd " in result.stderr
    assert [part for part in said if part not in result.stderr] == []
    assert "Traceback" not in result.stderr
    assert "?." not in result.stderr


@pytest.mark.parametrize("decorator", ["@rule", "@rule('warning')"])
def test_a_rule_without_a_severity_stops_the_run(plug_in, decorator):
    result = plug_in(rules=f"{PRELUDE}{decorator}\ndef odd(it: Easyconfig): ...\n")({DEMO: BUNDLE})
    assert (result.returncode, "A rule needs a severity" in result.stderr) == (2, True)


def test_a_crash_names_the_rules_own_line(plug_in):
    code = "@rule(Severity.ERROR)\ndef odd(it: Easyconfig):\n    yield Finding('here', 'What')\n"
    assert "(rules.py:" in plug_in(rules=PRELUDE + code)({DEMO: BUNDLE}).stderr


def test_a_rule_is_imported_only_for_a_file_that_needs_it(plug_in):
    rules = {
        "always": ("it: Easyconfig", ""),
        "on_extensions": ("it: Extension", ""),
        "on_hooks": ("it: PythonFile", ""),
        "on_commands": ("it: Command", ""),
        "if_mentioned": ("it: Easyconfig", ", mentions=['maxparallel', 'postinstallcmds']"),
        "if_one_word": ("it: Easyconfig", ", mentions='zlib'"),
        "if_command_mentions": ("it: Command", ", mentions=['strip']"),
        "if_only_the_file_mentions": ("it: Command", ", mentions=['CMake']"),
    }
    announce = "import sys\nprint('imported', __name__, file=sys.stderr)\n"
    modules = {
        name: PRELUDE + announce + telling(name, subject, "it.text" if "Command" in subject else 1, options)
        for name, (subject, options) in rules.items()
    }
    run = plug_in(**modules)

    def imported(result):
        return {line.rpartition(".")[2] for line in result.stderr.splitlines() if line.startswith("imported ")}

    assert imported(run({DEMO: completed("")})) == set(rules), "the first run learns what there is"
    assert imported(run({DEMO: completed("")})) == {"always"}
    result = run({DEMO: BUNDLE})
    assert imported(result) == set(rules) - {"on_hooks", "if_only_the_file_mentions"}
    assert {name.replace("-", "_") for name in messages(result)} == imported(result)
    assert messages(result)["if-command-mentions"] == {"strip bin/demo"}
