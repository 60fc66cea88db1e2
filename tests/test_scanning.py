"""These facts are read from EasyBuild's code as text: a release that words it differently must not go unnoticed."""

import pytest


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
    assert knowledge.easyblock("EB_PyTorch").assigned["modulename"] == "torch"
    assert "CUDA_HOME" in knowledge.easyblock("EB_CUDA").install_variables


def test_what_is_set_under_a_condition_is_left_out(knowledge):
    assert "sources" not in knowledge.easyblock("PythonPackage").assigned


def test_the_owner_of_an_option_comes_before_its_heirs(knowledge):
    assert knowledge.easyblocks_with("use_pip")[0].name == "PythonPackage"
