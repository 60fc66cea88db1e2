from collections.abc import Iterator

from ecreview.api import (
    SYSTEM,
    Easyconfig,
    Finding,
    Fix,
    Repository,
    Requirement,
    Severity,
    Toolchain,
    Value,
    add_dependency,
    dependency_code,
    rule,
    table,
    version_key,
)

from ._wording import Advice

_TESTS = table("dependency_tests")


@rule(Severity.ERROR, when_touched=True, mentions=["XZ", "HDF5"])
def forbidden_dependency(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The file uses something that upstream's CI bans.

    XZ 5.6.0 and 5.6.1 contain a backdoor (CVE-2024-3094). An HDF5 1.x with an odd minor number is a development
    release. From generation 2021a on, OpenSSL comes through the `OpenSSL` wrapper, which uses the host's library where
    there is one, and not through `osdependencies`; the unsafe fix makes that change.

    Bad:
        osdependencies = [OS_PKG_OPENSSL_DEV]
    Good:
        dependencies = [('OpenSSL', '3', '', SYSTEM)]
    """
    backdoor = "has a backdoor (CVE-2024-3094). Use 5.6.2 or newer"
    if easyconfig.name == "XZ" and easyconfig.version in _TESTS["backdoored_xz"]:
        yield Finding(easyconfig.settings["version"].value, f"`XZ {easyconfig.version}` {backdoor}")
    for dependency in easyconfig.all_dependencies:
        if dependency.name == "XZ" and dependency.version in _TESTS["backdoored_xz"]:
            yield Finding(dependency, f"`XZ {dependency.version}` {backdoor}")
        elif dependency.name == "HDF5" and _is_development_release(dependency.version or ""):
            message = f"`HDF5 {dependency.version}` is a development release. Use one with an even minor number"
            yield Finding(dependency, message)


@forbidden_dependency.also(Severity.ERROR, when_touched=True, mentions=["osdependencies"])
def _openssl_of_the_host(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    toolchain = easyconfig.toolchain
    first = toolchain and _TESTS["first_with_openssl_wrapper"].get(toolchain.name)
    if toolchain is None or first is None or version_key(toolchain.version) < version_key(first):
        return
    for package in easyconfig.items("osdependencies"):
        if any("openssl" in text or "libssl" in text for _, text in package.strings()):
            advice, fix = _wrapper_for(easyconfig, package, toolchain, repository)
            yield Finding(package, f"OpenSSL may not be an OS dependency with {toolchain}. {advice}", fix=fix)


def _wrapper_for(easyconfig: Easyconfig, package: Value, toolchain: Toolchain, repository: Repository) -> Advice:
    setting = easyconfig.settings["osdependencies"]
    is_alone = len(setting.value.items) == 1
    can_go = not easyconfig.source.comments_about(package.span) and (
        setting.can_remove if is_alone else package.remove()
    )
    remove = setting.remove if is_alone else package.remove
    loaded = repository.closure(easyconfig, run_time_only=True)
    if easyconfig.dependency("OpenSSL") or any(one.name == "OpenSSL" for one in loaded):
        return "Drop it, as the wrapper is loaded", Fix.unsafe("Drop it", remove) if can_go else None
    choice = repository.choose(Requirement("OpenSSL", "", "", SYSTEM), toolchain, easyconfig.source.name)
    if choice is None or not choice.entry.toolchain.is_system:
        return "List the wrapper under `dependencies`, as in `('OpenSSL', '3', '', SYSTEM)`", None
    adding = add_dependency(easyconfig, choice.requirement) if "dependencies" in easyconfig.settings else []
    fix = Fix.unsafe("Use the wrapper", lambda: [*adding, *remove()]) if can_go and adding else None
    return f"List the wrapper under `dependencies`: `{dependency_code(easyconfig, choice.requirement)}`", fix


def _is_development_release(version: str) -> bool:
    numbers = [number for number, _ in version_key(version)]
    return len(numbers) > 1 and numbers[0] == 1 and numbers[1] > 0 and numbers[1] % 2 == 1
