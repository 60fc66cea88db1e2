from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import CUSTOMARY_ORDER, Assignment, Easyconfig, Finding, Fix, Severity, parameters_below, rule

_RANK = {name: rank for rank, name in enumerate(CUSTOMARY_ORDER)}


@rule(Severity.WARNING)
def parameter_order(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Parameters are not in the order that nearly all easyconfigs follow.

    The order is partial, and says nothing where merged files disagree:

    1. `easyblock`, `name`, `version`, `versionsuffix`, `homepage`, `description`, `toolchain`, `toolchainopts`.
    2. `source_urls`, `sources`, `patches`, `checksums`; and `builddependencies`, `dependencies`.
    3. Below patches and dependencies: build options (each `pre*opts` above its `*opts`), `options`, `runtest`,
       `files_to_copy`, `postinstallcmds` and the module's paths and variables.
    4. The sanity checks below the build options and `exts_list`; `moduleclass` last.

    The rule blames the fewest statements that must move. The fix, which is safe, moves a statement with its comments,
    its `+=` lines and the helpers that it needs.

    Bad:
        prebuildopts = 'export V=1 && '

        dependencies = [('zlib', '1.3.1')]
    Good:
        dependencies = [('zlib', '1.3.1')]

        prebuildopts = 'export V=1 && '
    """
    first = _first_assignments(easyconfig)
    names = list(first)
    clashes = _clashes(names)
    if not clashes:
        return
    cover = min(_smallest_covers(clashes), key=lambda cover: _awkwardness(names, cover))
    blamed = {name: assignment for name, assignment in first.items() if name in cover}
    kept = {name: assignment for name, assignment in first.items() if name not in blamed}
    moves = easyconfig.moves_into_order(blamed, kept)
    for name in blamed:
        below = [lower for upper, lower in clashes if upper == name and lower in kept]
        above = [upper for upper, lower in clashes if lower == name and upper in kept]
        place = f"below `{first[below[-1]].name}`" if below else f"above `{first[above[0]].name}`"
        if name == "moduleclass":
            place = "last"
        move = moves.get(name)
        yield Finding(
            easyconfig.source.span_of(first[name].target),
            f"`{first[name].name}` belongs {place}, as in other easyconfigs",
            fix=move and Fix.safe(f"Move `{first[name].name}` {'down' if below else 'up'}", move),
        )


def _first_assignments(easyconfig: Easyconfig) -> dict[str, Assignment]:
    knowledge = easyconfig.knowledge
    options = easyconfig.easyblock.options if easyconfig.easyblock else ()
    first: dict[str, Assignment] = {}
    for assignment in easyconfig.assignments:
        name = knowledge.parameter_aliases.get(assignment.name, assignment.name)
        is_parameter = name in knowledge.parameters or name in options or name in _RANK
        if is_parameter and name not in first and not assignment.is_nested and not assignment.is_augmented:
            first[name] = assignment
    return first


def _clashes(names: list[str]) -> list[tuple[str, str]]:
    """The pairs that stand the wrong way round, upper first."""
    clashes = []
    seen: set[str] = set()
    for name in names:
        if not seen.isdisjoint(parameters_below(name)):
            clashes += [(upper, name) for upper in names if upper in seen and upper in parameters_below(name)]
        seen.add(name)
    return clashes


def _smallest_covers(clashes: list[tuple[str, str]]) -> list[frozenset[str]]:
    """The smallest sets of names that hold one of each pair."""
    covers: list[frozenset[str]] = []

    def search(chosen: frozenset[str], left: list[tuple[str, str]]) -> None:
        if covers and len(chosen) + bool(left) > len(covers[0]):
            return
        if not left:
            covers[:] = [*(cover for cover in covers if len(cover) == len(chosen)), chosen]
            return
        # Either the name with most clashes moves, or all that it clashes with do.
        names = [name for pair in left for name in pair]
        name = max(names, key=names.count)
        for moved in ({name}, {other for pair in left if name in pair for other in pair} - {name}):
            search(chosen | moved, [pair for pair in left if moved.isdisjoint(pair)])

    search(frozenset(), clashes)
    return covers


def _awkwardness(names: list[str], moved: frozenset[str]) -> tuple[int, int, list[str]]:
    """Among equally small sets, prefer to leave what is customary, and then to move things down."""
    ranks = [_RANK[name] for name in names if name in _RANK and name not in moved]
    inversions = sum(upper > lower for index, upper in enumerate(ranks) for lower in ranks[index:])
    return inversions, sum(map(names.index, moved)), sorted(moved)
