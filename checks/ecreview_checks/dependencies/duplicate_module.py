import os
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Repository, Severity, rule


@rule(Severity.ERROR, when_touched=True)
def duplicate_module(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Another easyconfig installs a module of the same name.

    Only one of the two can be installed, and upstream's CI rejects the pair. Mostly a file was copied and its version,
    toolchain or suffix was not changed; a copy in a second folder and `modaltsoftname` do the same. The finding is on
    the file whose name or place does not match the module. A site's file may replace one of upstream's.

    Bad (d/demo/demo-1.0-GCCcore-13.3.0.eb):
        name = 'twin'
        version = '1.0'
        toolchain = SYSTEM
    Good (d/demo/demo-1.0.eb):
        name = 'demo'
        version = '1.0'
        toolchain = SYSTEM
    """
    name, own_name, path = easyconfig.name, easyconfig.file_name, easyconfig.source.path
    if name is None or own_name is None or "__archive__" in path:
        return
    software = easyconfig.text("modaltsoftname") or name
    version = own_name[len(name) + 1 : -len(".eb")]
    file_name = f"{software}-{version}.eb"
    if file_name == easyconfig.source.name and path.endswith(os.sep.join(["", software, file_name])):
        return
    places = [repository.find_file(file_name, path, [])]
    if repository.is_upstream:
        places.append(repository.find_file(file_name, None, [software]))
    other = next((place for place in places if place and place != path), None)
    if other is None:
        return
    entry = repository.entry(file_name)
    starts = tuple(f"{entry.name}-{entry.version}{end}" for end in "-.") if entry else ()
    if file_name != easyconfig.source.name and not file_name.startswith(starts):
        return
    shown = os.path.join(os.path.basename(os.path.dirname(other)), file_name)
    yield Finding(
        easyconfig.settings.get("modaltsoftname") or easyconfig,
        f"{shown} already installs the module `{software}/{version}`. "
        "Change that file, or give this one its own version, toolchain or suffix",
    )
