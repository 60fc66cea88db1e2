"""Look-ups, wording and edits that several rules of this family need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ecreview.api import Dependency, Easyconfig, Edit, Entry, Repository, Toolchain


def resolved(easyconfig: Easyconfig, repository: Repository) -> Iterator[tuple[Dependency, Entry]]:
    """The dependencies that have an easyconfig, each with it."""
    toolchain = easyconfig.toolchain
    for dependency in easyconfig.all_dependencies:
        if toolchain and dependency.requirement and (entry := repository.resolve(dependency.requirement, toolchain)):
            yield dependency, entry


def toolchain_modules(toolchain: Toolchain, repository: Repository) -> frozenset[Entry]:
    entry = repository.toolchain_entry(toolchain)
    return repository.loaded_with(entry) if entry else frozenset()


def known_modules(easyconfig: Easyconfig, repository: Repository) -> frozenset[Entry]:
    """The modules that are loaded during the build, as far as they have easyconfigs."""
    below = toolchain_modules(easyconfig.toolchain, repository) if easyconfig.toolchain else frozenset()
    return below.union(*[repository.loaded_with(entry) for _, entry in resolved(easyconfig, repository)])


def build_environment(easyconfig: Easyconfig, repository: Repository) -> frozenset[Entry] | None:
    """Every module that is loaded during the build. None if some cannot be known."""
    toolchain = easyconfig.toolchain
    if toolchain is None or not easyconfig.knows_all_dependencies or repository.hierarchy(toolchain) is None:
        return None
    if len(list(resolved(easyconfig, repository))) < len(easyconfig.all_dependencies):
        return None
    loaded = known_modules(easyconfig, repository)
    is_known = all(entry.is_complete and not repository.missing(entry) for entry in loaded)
    return loaded if is_known else None


def gcc_version(toolchain: Toolchain, repository: Repository) -> str | None:
    """That of the GCC under the toolchain, which orders toolchains by age."""
    lowest = (repository.hierarchy(toolchain) or [toolchain])[-1]
    return lowest.version if lowest.name in ("GCC", "GCCcore") and lowest.version[:1].isdigit() else None


def module(entry: Entry) -> str:
    return entry.file_name.removesuffix(".eb")


def chain_to(entry: Entry, needed_by: Mapping[Entry, Entry | None]) -> list[Entry]:
    """The way down to an entry of a closure, ending with it."""
    chain = [entry]
    while (user := needed_by[chain[-1]]) is not None:
        chain.append(user)
    return chain[::-1]


def arrows(chain: Iterable[Entry]) -> str:
    return " -> ".join(map(module, chain))


def listed(words: Sequence[str], most: int = 4) -> str:
    if len(words) > most:
        return f"{', '.join(words[:most])} and others"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def as_tuple(easyconfig: Easyconfig, entry: Entry) -> str:
    """The code that lists the entry as a dependency, without a pin."""
    fields = filter(None, [entry.name, entry.version, entry.versionsuffix])
    return f"({', '.join(map(easyconfig.source.quote, fields))})"


def switch_version(easyconfig: Easyconfig, dependency: Dependency, version: str, suffix: str) -> list[Edit]:
    """Ask for another version or suffix. No edits unless both can be written."""
    quote, steps = easyconfig.source.quote, []
    if version != dependency.version:
        steps.append(dependency.version_value.replace(quote(version)) if dependency.version_value else [])
    if suffix != dependency.versionsuffix:
        code = "versionsuffix" if suffix == easyconfig.versionsuffix and _follows_suffix(easyconfig, dependency) else ""
        is_tuple = dependency.parameter != "multi_deps"
        steps.append(dependency.set_versionsuffix((code or quote(suffix)) if suffix else None) if is_tuple else [])
    return [edit for step in steps for edit in step] if all(steps) else []


def _follows_suffix(easyconfig: Easyconfig, dependency: Dependency) -> bool:
    setting = easyconfig.settings.get("versionsuffix")
    return setting is not None and setting.spelling == "versionsuffix" and setting.span.end < dependency.span.start


def remove_dependency(easyconfig: Easyconfig, dependency: Dependency) -> list[Edit]:
    """The last one takes the parameter with it. No edits if a comment would be lost or left astray."""
    setting = easyconfig.settings[dependency.parameter]
    if easyconfig.source.comments_about(dependency.span) or easyconfig.is_read(setting.spelling):
        return []
    if not setting.span.contains(dependency.span) or dependency.iteration is not None:
        return []
    if len(setting.value.items) == 1 and not easyconfig.source.comments_about(setting.span):
        return setting.remove()
    return dependency.value.remove()


def add_build_dependency(easyconfig: Easyconfig, code: str, index: int | None = None) -> list[Edit]:
    value = easyconfig.get("builddependencies")
    if value is None:
        return easyconfig.add_setting("builddependencies", f"[\n    {code},\n]")
    is_iterated = any(
        one.parameter == "builddependencies" and one.iteration is not None for one in easyconfig.all_dependencies
    )
    return value.insert(code, index) if value.is_literal and not is_iterated else []
