"""These facts are read from EasyBuild's code: a release that writes it differently must not go unnoticed."""

import ast
import textwrap
from pathlib import Path

import easybuild.easyblocks
import pytest

from ecreview.evaluation.extra_options import declared_options
from ecreview.knowledge.class_reading import constants_in, read_class
from ecreview.knowledge.encoding import is_plain
from ecreview.knowledge.method_reading import read_methods
from ecreview.knowledge.workings import Workings
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile


@pytest.mark.parametrize(
    ("table", "member"),
    [
        ("retired_variables", "shared_lib_ext"),
        ("source_keys", "download_filename"),
        ("git_config_keys", "repo_name"),
        ("patch_keys", "level"),
        ("patch_endings", ".patch.gz"),
        ("extension_keys", "source_tmpl"),
        ("extension_keys", "modulename"),
        ("reset_for_extensions", "postinstallcmds"),
        ("reset_for_components", "source_urls"),
        ("skippable_steps", "configure"),
        ("archive_endings", ".tar.gz"),
        ("module_variables", "MKLROOT"),
        ("toolchain_option_choices", "search-path-linker"),
    ],
)
def test_table_is_found(knowledge, table, member):
    assert member in getattr(knowledge, table)


def test_what_an_easyblock_sets_in_code(knowledge):
    assert knowledge.easyblock("CargoPythonBundle").assigned["exts_defaultclass"] == "CargoPythonPackage"
    assert "import" in knowledge.easyblock("PythonBundle").assigned["exts_filter"][0]  # a constant that it imports
    assert knowledge.easyblock("EB_PyTorch").assigned["modulename"] == "torch"
    assert "CUDA_HOME" in knowledge.easyblock("EB_CUDA").install_variables


def test_what_is_set_under_a_condition_is_left_out(knowledge):
    assert "sources" not in knowledge.easyblock("PythonPackage").assigned


def test_the_owner_of_an_option_comes_before_its_heirs(knowledge):
    assert knowledge.easyblocks_with("use_pip")[0].name == "PythonPackage"


def test_what_is_put_aside_and_restored_is_not_assigned(knowledge):
    assert "checksums" not in knowledge.easyblock("Bundle").assigned


def test_reading_the_installed_easyblocks_as_a_sites_gives_their_real_options(knowledge):
    def options_of(name):
        frameworks = {"EasyBlock": {}, "ExtensionEasyBlock": {"options": {}}}
        return frameworks[name] if name in frameworks else getattr(knowledge.easyblock(name), "options", None)

    read, unread = [], []
    for path in Path(easybuild.easyblocks.__file__).parent.glob("*/*.py"):
        file = ParsedFile(SourceFile(str(path), path.read_bytes()))
        for owner in (node for node in file.tree.body if isinstance(node, ast.ClassDef)):
            for method in (node for node in owner.body if getattr(node, "name", "") == "extra_options"):
                options = declared_options(file, method, knowledge, options_of)
                (unread if options is None else read).append(owner.name)
                real = knowledge.easyblock(owner.name).options
                assert options is None or options.keys() == real.keys(), owner.name
                assert all(real[name] == data for name, data in (options or {}).items() if is_plain(data)), owner.name
    assert len(read) > 20 * len(unread)


def test_what_toolchains_set_and_ignore(knowledge):
    assert {"CFLAGS", "MPICC", "LIBSCALAPACK", "LIBFFT"} <= {*knowledge.toolchain_workings("foss").variables}
    assert {"MPICC", "LIBSCALAPACK"}.isdisjoint(knowledge.toolchain_workings("gfbf").variables)
    assert knowledge.toolchain_workings("system").variables == ["CC", "CXX"]
    assert knowledge.toolchain_workings("GCC").idle_options.keys() == {"loop", "lto"}


def test_what_installed_easyblocks_insist_on(knowledge):
    def workings(name):
        return knowledge.workings(knowledge.easyblock(name))

    assert workings("CargoPythonBundle").needed_software() == [["Python"]]
    assert workings("PythonPackage").needed_software() == []
    assert workings("ConfigureMake").choices("unrecognized_configure_options") == ["error", "ignore", "warn"]
    assert "pasted" in workings("Tarball").uses("runtest")  # by the framework's own step
    assert workings("MakeCp").uses("buildopts")
    assert not workings("MakeCp").uses("installopts")


def workings_of(*steps):
    """Of classes with one `build_step` each, the heir first."""
    texts = [f"class A:\n def build_step(self):\n{textwrap.indent(step, '  ')}" for step in steps]
    trees = [ast.parse(f"KINDS = ('a', 'b')\n{text}") for text in texts]
    return Workings([read_methods(tree.body[1], tree, constants_in(tree)) for tree in trees])


@pytest.mark.parametrize(
    ("code", "choices"),
    [
        ("if self.cfg['kind'] not in KINDS: raise E", ["a", "b"]),
        ("kind = self.cfg.get('kind')\nif kind == 'a': pass\nelif kind in ['b']: pass\nelse: raise E", ["a", "b"]),
        ("if self.cfg['kind'] != 'auto':\n if self.cfg['kind'] not in KINDS: raise E", ["a", "auto", "b"]),
        ("if self.cfg['kind'] == 'a': pass", ()),
        ("if self.cfg['kind'] not in self.kinds(): raise E", ()),
        ("if self.is_old: pass\nelif self.cfg['kind'] == 'a': pass\nelse: raise E", ()),
        ("kind = self.cfg['kind']\nkind = kind.lower()\nif kind not in KINDS: raise E", ()),
    ],
)
def test_choices_are_read_only_where_all_else_is_refused(code, choices):
    assert workings_of(code).choices("kind") == choices


NEEDS_GO = "if get_software_root('Go') is None: raise E"


@pytest.mark.parametrize(
    ("steps", "needed"),
    [
        ([NEEDS_GO], [["Go"]]),
        (["root = get_software_root('A') or get_software_root('B')\nif not root: raise E"], [["A", "B"]]),
        ([f"if self.cfg['with_go']:\n {NEEDS_GO}"], []),
        ([f"if self.is_old: return\n{NEEDS_GO}"], []),
        (["super().build_step()", NEEDS_GO], [["Go"]]),
        (["pass", NEEDS_GO], []),
    ],
)
def test_software_is_needed_only_under_no_condition(steps, needed):
    assert workings_of(*steps).needed_software() == needed


def test_a_lambda_in_an_easyblock_is_no_call():
    text = "class A(B):\n def build_step(self):\n  key = lambda one: one"
    tree = ast.parse(text)
    assert not read_class(tree.body[0], tree, text, {}).install_variables
