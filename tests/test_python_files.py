"""Hook files and easyblocks: recognising them, following their calls, and the installed easyblocks."""

import json
from pathlib import Path

import easybuild.easyblocks
import pytest

from ecreview.api import UNKNOWN_TEXT, BrokenFile, PythonFile
from ecreview.engine.subjects import subjects_of
from ecreview.syntax.source import SourceFile

EASYBLOCK = "from easybuild.framework.easyblock import EasyBlock\nclass EB_demo(EasyBlock):\n"


def subjects(text, knowledge):
    return subjects_of(SourceFile("/any.py", text if isinstance(text, bytes) else text.encode()), knowledge)


def routes(text, knowledge):
    (file,) = subjects(text, knowledge)
    return {one.name: (sorted(one.reached_from), one.is_templated) for one in file.accesses}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "def broken(:\n",
        b"\xff\xfe\0\0",
        "def pre_build_hook(context):\n    return context\n",
        "from easybuild.tools.filetools import read_file\nclass Report(dict):\n    pass\n",
        "from easybuild.tools import hooks\ndef run_hook(label):\n    pass\n",
        "import easybuild\nTEXT = '''\ndef parse_hook(ec):\n    pass\n'''\n",
        "from easybuild.framework.easyblock import EasyBlock\nclass Test(object):\n    block = EasyBlock\n",
        b"# coding: latin-1\n# caf\xe9\ndef main():\n    pass\n",
    ],
)
def test_other_python_has_no_subject(text, knowledge):
    assert subjects(text, knowledge) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("def parse_hook(ec):\n    print(ec.name)\n", PythonFile),
        ("def parse_hook(config):\n    config['buildopts'] = '-k'\n", PythonFile),
        ("def pre_build_hook(self):\n    print(self.name)\n", PythonFile),
        (EASYBLOCK + "    pass\n", PythonFile),
        ("def parse_hook(ec):\n    print(ec.name\n", BrokenFile),
        (EASYBLOCK + "    print 'old'\n", BrokenFile),
        (EASYBLOCK + "    x = " + "[" * 9000 + "]" * 9000, BrokenFile),
    ],
    ids=lambda value: str(value)[:60],
)
def test_hook_files_and_easyblocks_are_recognised(text, kind, knowledge):
    assert [type(one) for one in subjects(text, knowledge)] == [kind]


def test_calls_and_tables_lead_from_hooks_to_functions(knowledge):
    text = """
def early(config): config['patches']
def shared(name, config): config['sources']; shared(name, config)
def quiet(*, config): config['exts_list']
def never(ec): ec['runtest']
def other(settings): settings['checksums']
TABLE = {'demo': early}

def parse_hook(ec):
    function = TABLE.get(ec.name)
    function(ec)
    shared('x', ec)
    other({})

def pre_build_hook(self):
    cfg = self.cfg
    shared('x', cfg)
    with cfg.disable_templating():
        quiet(config=cfg)
"""
    assert routes(text, knowledge) == {
        "patches": (["parse_hook"], False),
        "sources": (["parse_hook", "pre_build_hook"], True),
        "exts_list": (["pre_build_hook"], False),
        "runtest": ([], False),
    }


def test_methods_are_reached_from_steps(knowledge):
    text = """
    def helper(self, config): config['configure_opts']
    def build_step(self): self.helper(self.cfg)
    def make_module_extra(self): self.cfg['modextravars']
"""
    assert routes(EASYBLOCK + text, knowledge) == {
        "configopts": (["build_step"], True),
        "modextravars": (["easyblock"], True),
    }


def test_a_hook_file_is_never_run(ecreview, tmp_path):
    (tmp_path / "hooks.py").write_text("open('ran', 'w')\ndef parse_hook(ec):\n    ec['testopts'] = '-v'\n")
    (tmp_path / "other.py").write_text("def broken(:  # ecreview: ignore[nothing]\n")
    result = ecreview("check", "--format", "json")
    found = [(one["path"], one["rule"], one["line"]) for one in json.loads(result.stdout)["findings"]]
    assert found == [("hooks.py", "overwritten-options", 3)]
    assert not (tmp_path / "ran").exists()


def test_the_installed_easyblocks(ecreview):
    folder = Path(easybuild.easyblocks.__file__).parent
    result = ecreview("check", "--format", "json", folder)
    assert result.returncode == 1, result.stderr
    findings = json.loads(result.stdout)["findings"]

    def places(wanted):
        return [(Path(one["path"]).name, one["line"]) for one in findings if wanted(one)]

    assert places(lambda one: one["severity"] == "error") == [("quantumespresso.py", 802)]
    assert places(lambda one: one["rule"] == "lost-mutation") == [("quantumespresso.py", 802)]
    assert places(lambda one: one["rule"] == "compute-capability-precedence") == [("torchvision.py", 70)]
    # These two write back a value that they have saved.
    assert not {"llvm.py", "gromacs.py"} & {name for name, _ in places(lambda one: True)}


@pytest.mark.parametrize(
    ("hook", "phases"),
    [
        ("parse_hook", (True, False, False)),
        ("pre_build_hook", (False, True, True)),
        ("pre_module_hook", (False, False, False)),
    ],
)
def test_when_an_access_runs(hook, phases, knowledge):
    (file,) = subjects(f"def {hook}(ec):\n    ec.cfg['buildopts'] = ''\n", knowledge)
    assert [(one.is_while_parsing, one.is_per_build, one.may_repeat) for one in file.accesses] == [phases]


@pytest.mark.parametrize(
    ("before", "is_guarded", "has_read"),
    [
        ("pass", False, False),
        ("if not hasattr(ec, 'parallel'):\n        return", True, False),
        ("old = ec.asdict()['buildopts']", False, True),
        ("if ec.name:\n        old = ec['configopts']", False, False),
    ],
)
def test_what_goes_before_a_write(before, is_guarded, has_read, knowledge):
    (file,) = subjects(f"def parse_hook(ec):\n    {before}\n    ec['buildopts'] = '-k'\n", knowledge)
    write = file.accesses[-1]
    assert (file.is_version_guarded(write.node), file.has_read_before(write)) == (is_guarded, has_read)
    assert file.code(file.statement_of(write.node)) == "ec['buildopts'] = '-k'"


def test_names_are_used_in_nested_functions_too(knowledge):
    (file,) = subjects("x = 0\ndef parse_hook(ec):\n    x = ec.name\n    def inner():\n        return x\n", knowledge)
    hook = file.module_level[1]
    assert file.source[file.name_span(hook)] == "parse_hook"
    assert [[one.lineno for one in file.uses(scope, "x")] for scope in (None, hook)] == [[1], [3, 5]]


@pytest.mark.parametrize(("more", "text"), [("pass", "a b"), ("words.append(ec.name)", f"a b {UNKNOWN_TEXT}")])
def test_a_list_that_grows_is_not_known_to_its_end(more, text, knowledge):
    code = f"def parse_hook(ec):\n    words = ['a', 'b']\n    {more}\n    ec['buildopts'] = ' '.join(words)\n"
    (file,) = subjects(code, knowledge)
    assert file.placed_text(file.accesses[0].value).text == text


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("if 'a' == ec['name']:\n        here", ["a"]),
        ("if ec.name != 'a':\n        pass\n    else:\n        here", ["a"]),
        ("if ec.name == 'a':\n        pass\n    else:\n        here", []),
        ("name = ec.get('name').lower()\n    if name in ('a', 'b') and ec.version == '1':\n        here", ["a", "b"]),
        ("if ec.name == 'a' or ec.version == '1':\n        here", []),
        ("if ec.name not in {'a': 1}:\n        return\n    here", ["a"]),
        ("here\n    if ec.name != 'a':\n        return", []),
        ("if ec.toolchain.name == 'a':\n        here", []),
        ("names = ['a']\n    names += more\n    if ec.name in names:\n        here", []),
        ("def tune():\n        here\n    if ec.name == 'a':\n        tune()", ["a"]),
        ("def tune():\n        here\n        tune()\n    if ec.name == 'a':\n        tune()\n    tune()", []),
        ("def tune():\n        here\n    table = {'a': tune, 'b': [tune]}\n    table[ec.name]", ["a", "b"]),
        ("def tune():\n        here\n    table = {'a': tune}\n    table[ec.version]", []),
    ],
)
def test_the_software_that_code_is_for(body, names, knowledge):
    (file,) = subjects(f"def parse_hook(ec):\n    {body}\n", knowledge)
    (here,) = (node for node in file.nodes if getattr(node, "id", None) == "here")
    assert file.software_at(here) == names
