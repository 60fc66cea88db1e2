"""These facts are read from EasyBuild's code: a release that writes it differently must not go unnoticed."""

import ast
from pathlib import Path

import easybuild.easyblocks
import pytest

from ecreview.evaluation.extra_options import declared_options
from ecreview.knowledge.encoding import is_plain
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
