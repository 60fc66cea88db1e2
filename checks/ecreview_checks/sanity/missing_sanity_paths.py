from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, rule

# Both lists are those of `test_pr_sanity_check_paths` in upstream's test suite.
_EASYBLOCKS_THAT_NEED_NONE = (
    *("BuildEnv", "CrayToolchain", "ModuleRC", "SystemCompiler", "SystemCompilerGCC", "Toolchain"),
    *("CargoPythonBundle", "CargoPythonPackage", "CMakePythonPackage", "ConfigureMakePythonPackage"),
    *("GoPackage", "JuliaBundle", "JuliaPackage", "PerlBundle", "PythonBundle", "PythonPackage"),
)
_BUNDLES_WITHOUT_FILES = (
    *("Autotools", "CESM-deps", "CUDA", "ESL-Bundle", "FEniCS", "GCC", "Jupyter-bundle", "Python-bundle", "ROCm"),
    *("llvm-compilers", "rocm-compilers"),
)


@rule(Severity.ERROR, when_touched=True)
def missing_sanity_paths(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A generic easyblock is given no `sanity_check_paths`.

    It cannot know what the software installs, so EasyBuild only looks for something in `bin` and `lib`. That passes a
    broken installation and fails a sound one with no library, and upstream's CI rejects it.

    Exempt, as upstream, are the easyblocks with a check of their own (Python, Go, Julia, `PerlBundle`) or with nothing
    to install, a few bundles that only load other modules, and bundles that check their components.

    Bad:
        easyblock = 'CMakeMake'
    Good:
        easyblock = 'CMakeMake'
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
    """
    paths = easyconfig.get("sanity_check_paths")
    if paths is not None and paths.plain not in ({}, None):
        return
    easyblock = easyconfig.easyblock
    if easyblock is None or not easyblock.is_generic or not easyconfig.is_complete:
        return
    if easyblock.name in _EASYBLOCKS_THAT_NEED_NONE or (easyblock.name == "Bundle" and _is_exempt(easyconfig)):
        return
    # They belong near the end, so that is where a reader looks for them.
    settings = easyconfig.settings
    yield Finding(
        settings.get("sanity_check_paths") or settings.get("moduleclass") or easyconfig,
        f"`{easyblock.name}` cannot know what this installs. "
        "Add `sanity_check_paths` with a few key files, such as a program and a library",
    )


def _is_exempt(bundle: Easyconfig) -> bool:
    switches = [bundle.get(name) for name in ("sanity_check_components", "sanity_check_all_components")]
    return bundle.name in _BUNDLES_WITHOUT_FILES or any(one is not None and one.plain for one in switches)
