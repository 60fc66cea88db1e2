"""The part of python-install-check-off about packages that the sanity check does not import."""

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity

from .python_install_check_off import python_install_check_off


@python_install_check_off.also(Severity.HINT, mentions=["modulename"])
def _not_imported(easyconfig: Easyconfig) -> Iterator[Finding]:
    options = easyconfig.get("options")
    places = [(one.section, one.value) for one in easyconfig.find("modulename")]
    for section, value in [(easyconfig, options and options.get("modulename")), *places]:
        is_python = section.easyblock is not None and section.easyblock.is_a("PythonPackage")
        if is_python and value and value.equals(False) and not easyconfig.source.comments_about(value.span):
            advice = "Name a module that it installs, or say in a comment that there is none"
            yield Finding(value, f"With `modulename` set to `False`, nothing of `{section.name}` is imported. {advice}")
