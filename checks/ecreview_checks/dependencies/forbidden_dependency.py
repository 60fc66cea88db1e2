from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, Toolchain, rule, version_key

# From test_deps and template_easyconfig_test in upstream's test/easyconfigs/easyconfigs.py.
_BACKDOORED_XZ = ("5.6.0", "5.6.1")
_FIRST_WITH_OPENSSL_WRAPPER = {
    "GCC": "10.3.0",
    "GCCcore": "10.3.0",
    "foss": "2021",
    "gompi": "2021",
    "iimpi": "2021",
    "intel": "2021",
}


@rule(Severity.ERROR, when_touched=True)
def forbidden_dependency(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The file uses something that upstream's CI bans.

    XZ 5.6.0 and 5.6.1 contain a backdoor (CVE-2024-3094). An HDF5 1.x with an odd minor number is a development
    release. From generation 2021a on, OpenSSL comes through the `OpenSSL` wrapper, which uses the host's library where
    there is one, and not through `osdependencies`.

    Bad:
        osdependencies = [OS_PKG_OPENSSL_DEV]
    Good:
        dependencies = [('OpenSSL', '3', '', SYSTEM)]
    """
    backdoor = "has a backdoor (CVE-2024-3094). Use 5.6.2 or newer"
    if easyconfig.name == "XZ" and easyconfig.version in _BACKDOORED_XZ:
        yield Finding(easyconfig.settings["version"].value, f"`XZ {easyconfig.version}` {backdoor}")
    for dependency in easyconfig.all_dependencies:
        if dependency.name == "XZ" and dependency.version in _BACKDOORED_XZ:
            yield Finding(dependency, f"`XZ {dependency.version}` {backdoor}")
        elif dependency.name == "HDF5" and _is_development_release(dependency.version or ""):
            message = f"`HDF5 {dependency.version}` is a development release. Use one with an even minor number"
            yield Finding(dependency, message)
    packages = easyconfig.items("osdependencies")
    if packages and easyconfig.toolchain and _has_openssl_wrapper(easyconfig.toolchain):
        for package in packages:
            if any("openssl" in text or "libssl" in text for _, text in package.strings()):
                advice = "List the wrapper under `dependencies`, as in `('OpenSSL', '3', '', SYSTEM)`"
                yield Finding(package, f"OpenSSL may not be an OS dependency with {easyconfig.toolchain}. {advice}")


def _is_development_release(version: str) -> bool:
    numbers = [number for number, _ in version_key(version)]
    return len(numbers) > 1 and numbers[0] == 1 and numbers[1] > 0 and numbers[1] % 2 == 1


def _has_openssl_wrapper(toolchain: Toolchain) -> bool:
    first = _FIRST_WITH_OPENSSL_WRAPPER.get(toolchain.name)
    return first is not None and version_key(toolchain.version) >= version_key(first)
