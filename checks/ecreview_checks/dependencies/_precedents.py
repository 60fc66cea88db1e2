"""The software's easyconfigs that show what maintainers have accepted for it."""

from ecreview.api import Easyconfig, Entry, Repository


def precedents(easyconfig: Easyconfig, repository: Repository) -> list[Entry]:
    """A change often adds one version for several toolchains, and those files are copies of each other."""
    others = (one for one in repository.named(easyconfig.name or "") if one.file_name != easyconfig.source.name)
    return [one for one in others if one.version != easyconfig.version or not repository.is_checked(one)]
