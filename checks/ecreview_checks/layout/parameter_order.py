from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from ecreview.api import CUSTOMARY_ORDER, Assignment, Easyconfig, Finding, Fix, Severity, parameters_below, rule, table

_RANK = {name: rank for rank, name in enumerate(CUSTOMARY_ORDER)}
_ORDER = table("order")
_AGAINST_LOOSE = {(lower, upper) for top, bottom in _ORDER["loose"] for upper in top for lower in bottom}
_LOOSE = {name for pair in _AGAINST_LOOSE for name in pair}
_SOURCES = ("source_urls", "sources", "patches", "checksums")


@rule(Severity.WARNING, notable=True)
def parameter_order(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Parameters are not in the order that nearly all easyconfigs follow.

    The order is partial, and says nothing where merged files disagree:

    1. `easyblock`, `name`, `version`, `versionsuffix`, `homepage`, `description`, `toolchain`, `toolchainopts`.
    2. `source_urls`, `sources`, `patches`, `checksums`; and `builddependencies`, `dependencies`.
    3. Below patches and dependencies: build options (each `pre*opts` above its `*opts`), `options`, `runtest`,
       `files_to_copy`, `postinstallcmds` and the module's paths and variables.
    4. The sanity checks below the build options and `exts_list`; `moduleclass` last.
    5. Once all that holds: `github_account` above the sources, those and their checksums above the rest,
       `skipsteps` with the build options, and `sanity_check_paths` above `sanity_check_commands`.

    It is a warning where maintainers do ask: `easyblock`, the name or the version is not at the top, `moduleclass` is
    not last, or `prebuildopts`, the options for installing or `options` stand above the dependencies. What else is out
    of place in such a file is a hint, and in any other file mere taste.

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
    clashes = _clashes(list(first))
    if clashes:
        cover = min(_smallest_covers(clashes), key=lambda cover: _awkwardness(list(first), cover))
        yield from _moves(easyconfig, first, clashes, cover)
        return
    # Crates are sources too, and their checksums follow them, below the dependencies.
    loosely_placed = _LOOSE.difference(_SOURCES) if "crates" in easyconfig.settings else _LOOSE
    names = [name for name in first if name in loosely_placed]
    if loose := [pair for pair in combinations(names, 2) if pair in _AGAINST_LOOSE]:
        # Those with no customary place are the ones that have strayed.
        cover = min(_smallest_covers(loose), key=lambda one: (len(one & _RANK.keys()), _awkwardness(list(first), one)))
        yield from _moves(easyconfig, first, loose, cover)


def _moves(
    easyconfig: Easyconfig, first: dict[str, Assignment], clashes: list[tuple[str, str]], cover: frozenset[str]
) -> Iterator[Finding]:
    blamed = {name: assignment for name, assignment in first.items() if name in cover}
    kept = {name: assignment for name, assignment in first.items() if name not in blamed}
    moves = easyconfig.moves_into_order(blamed, kept)
    asked = {name for pair in clashes if _is_among(pair, _ORDER["asked"]) for name in pair}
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
            severity=None if name in asked else Severity.HINT,
            notable=bool(asked),  # one move may have to wait for another
        )


def _is_among(pair: tuple[str, str], orders: list[list[list[str]]]) -> bool:
    """Whether the pair, upper first, goes against one of these orders."""
    return any({pair[1], "*"} & set(top) and {pair[0], "*"} & set(bottom) for top, bottom in orders)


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
        if not parameters_below(name).isdisjoint(seen):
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
