"""The dicts whose keys EasyBuild prescribes."""

from collections.abc import Collection, Iterator

from ecreview.api import Easyconfig, Value


def keyed_dicts(easyconfig: Easyconfig) -> Iterator[tuple[Value, str, Collection[str]]]:
    """Each with what it is (`source`, `git_config` or `patch`), and the keys that it may have."""
    knowledge = easyconfig.knowledge
    for setting in easyconfig.find("sources", "data_sources"):
        for source in setting.value.items or (setting.value,):
            if source.entries:
                yield source, "source", knowledge.source_keys
            if (git := source.get("git_config")) and git.type is dict:
                yield git, "git_config", knowledge.git_config_keys
    for setting in easyconfig.find("patches", "postinstallpatches"):
        yield from ((patch, "patch", knowledge.patch_keys) for patch in setting.value.items if patch.type is dict)
