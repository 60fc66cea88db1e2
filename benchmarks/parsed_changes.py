"""How two easyconfigs differ according to EasyBuild's own parser and templates. It shares no code with the summary."""

import re
from collections import Counter
from unittest import mock

from benchmarks.oracle import parsed_by_easybuild

DEPENDENCIES = ("dependencies", "builddependencies", "hiddendependencies")
PARTS = ("exts_list", "components")
DEFAULTS = ("exts_default_options", "default_component_specs")


def disagreements(old_text, new_text, differences):
    """Where the `differences` of the JSON say more, less or something else."""
    old, new = Parsed(old_text), Parsed(new_text)
    said = [one for one in differences if not one["architecture"]]
    top = [one for one in said if not one["part"]]
    for what, expected, actual in (
        ("dependencies", _moves(old.dependencies(), new.dependencies()), _said_of_dependencies(top, new)),
        *((name, _moves(old.parts(name), new.parts(name)), _said_of_parts(top, name)) for name in PARTS),
        ("patches", _moves(old.patches(), new.patches()), _said_of_patches(top)),
    ):
        if expected != actual:
            yield f"{what}: missed {_moves_text(expected, actual)}, made up {_moves_text(actual, expected)}"
    yield from _parameters(old, new, said)
    yield from _options_of_parts(old, new, said)
    yield from _words(old, new, top)
    yield from _directions(top)


class Parsed:
    def __init__(self, text):
        from easybuild.framework.easyconfig import templates

        parsed = _unaliased(parsed_by_easybuild(text))
        self.values = {name: one for name, one in parsed.items() if not name.startswith(("local_", "_"))}
        rows = [one for name in DEPENDENCIES for one in self._listed(name) if isinstance(one[1], str)]
        known = {name: self.values[name] for name in ("name", "version", "toolchain")}
        known.update(versionsuffix=self.values.get("versionsuffix", ""), versionprefix="", dependencies=rows)
        known.update({name: self.values[name] for name in ("github_account",) if name in self.values})
        with mock.patch.object(templates, "build_option", return_value=None):  # no site's configuration counts
            self.templates = templates.template_constant_dict(known)
        for name in ("rpath_enabled", "sysroot", "software_commit"):
            self.templates.pop(name, None)

    def fill(self, value):
        for _ in range(3):
            value = re.sub(r"%\((\w+)\)s", lambda match: str(self.templates.get(match[1], match[0])), value)
        return value

    def _listed(self, name):
        items = self.values.get(name, ())
        return [one for item in items for one in (item if isinstance(item[0], (list, tuple)) else [item])]

    def dependencies(self):
        found = set()
        for parameter in DEPENDENCIES:
            for name, version, *rest in self._listed(parameter):
                version = version.get("arch=x86_64", version.get("arch=*")) if isinstance(version, dict) else version
                if version is not False:
                    found.add((parameter, self.fill(name), self.fill(version + (rest[0] if rest else ""))))
        found |= {
            ("multi_deps", name, one)
            for name, versions in self.values.get("multi_deps", {}).items()
            for one in versions
        }
        return found

    def part_rows(self, parameter):
        items = [(one,) if isinstance(one, str) else one for one in self.values.get(parameter, ())]
        return [(self.fill(one[0]), self.fill(one[1]) if one[1:] else None, (*one, {}, {})[2]) for one in items]

    def parts(self, parameter):
        return [(re.sub(r"[\W_]", "", name.lower()), version) for name, version, _ in self.part_rows(parameter)]

    def patches(self):
        items = self.values.get("patches", ())
        return [
            self.fill(one["name"] if isinstance(one, dict) else one if isinstance(one, str) else one[0])
            for one in items
        ]


def _moves(old, new):
    """What is gone, and what has come."""
    return Counter(old) - Counter(new), Counter(new) - Counter(old)


def _moves_text(moves, others):
    return [list(own - other) for own, other in zip(moves, others)]


def _said_of_dependencies(differences, new):
    gone, come = [], []
    rows = [one for one in differences if one["parameter"] in (*DEPENDENCIES, "multi_deps") and one["name"]]
    moves = {(one["parameter"], one["name"]): one["old"] for one in rows if one["action"] == "moved"}
    for one in (one for one in rows if one["action"] != "moved"):
        was, now = (text and text.partition(" (")[0] for text in (one["old"], one["new"]))
        gone += [(moves.pop((one["parameter"], one["name"]), one["parameter"]), one["name"], was)] if was else []
        come += [(one["parameter"], one["name"], now)] if now else []
    for parameter, name, version in new.dependencies():
        if (parameter, name) in moves:
            gone.append((moves[parameter, name], name, version))
            come.append((parameter, name, version))
    return _moves(gone, come)


def _said_of_parts(differences, parameter):
    rows = [one for one in differences if one["parameter"] == parameter and one["name"]]
    gone = [(re.sub(r"[\W_]", "", one["name"].lower()), one["old"]) for one in rows if one["action"] != "added"]
    come = [(re.sub(r"[\W_]", "", one["name"].lower()), one["new"]) for one in rows if one["action"] != "dropped"]
    return _moves(gone, come)


def _said_of_patches(differences):
    rows = [one for one in differences if one["parameter"] == "patches"]
    return _moves(*([re.search(r"[^(,\s]+", one[side])[0] for one in rows if one[side]] for side in ("old", "new")))


def _unaliased(values):
    from easybuild.framework.easyconfig.parser import ALTERNATIVE_EASYCONFIG_PARAMETERS

    return {ALTERNATIVE_EASYCONFIG_PARAMETERS.get(name, name): value for name, value in values.items()}


def _differing(old, new):
    return {name for name in {*old, *new} if name not in old or name not in new or old[name] != new[name]}


def _parameters(old, new, said):
    """Each that differs is named, and none that is the same, unless a template or another list explains that."""
    named = {
        one["part"] if one["part"] in DEFAULTS else one["parameter"] for one in said if one["part"] in (None, *DEFAULTS)
    }
    differing = _differing(old.values, new.values)
    for name in sorted(differing - named):
        if not (name in PARTS and any(one["part"] for one in said)):
            yield f"`{name}` differs, and is not named"
    for name in sorted(named - differing):
        if "%(" not in repr(new.values.get(name)):
            yield f"`{name}` is named, and is the same"


def _options_of_parts(old, new, said):
    for parameter in PARTS:
        before, after = (
            {name: _unaliased(options) for name, _, options in one.part_rows(parameter)} for one in (old, new)
        )
        counts = Counter(name for one in (old, new) for name, _, _ in one.part_rows(parameter))
        for name in sorted(name for name in before.keys() & after.keys() if counts[name] == 2):
            named = {one["parameter"] for one in said if one["part"] == name}
            if differing := (named ^ _differing(before[name], after[name])) - ({"patches"} & named):
                yield f"in `{name}`, the summary and the parser disagree on {sorted(differing)}"


def _words(old, new, differences):
    """What is called routine or left out may differ only in its numbers. Sources and checksums go with the version."""
    apart = (*DEPENDENCIES, *PARTS, *DEFAULTS, "multi_deps", "checksums", "crates", "description", "sources", "patches")
    for name in sorted(_differing(old.values, new.values).difference(apart)):
        rows = [one for one in differences if one["parameter"] == name]
        if name not in old.values or name not in new.values:
            continue
        before, after = (set(re.findall(r"[A-Za-z_]{2,}", one.fill(_flat(one.values[name])))) for one in (old, new))
        shown = " ".join(f"{one['old']} {one['new']}" for one in rows)
        if unsaid := sorted(
            word for word in before ^ after if word.lower() not in shown.lower() and not re.fullmatch("[a-f]+", word)
        ):
            yield f"`{name}` gains or loses {unsaid}, which the summary lacks"


def _flat(value):
    if isinstance(value, dict):
        return _flat([*value.values(), *(key for key in value if key not in ("files", "dirs", "name", "version"))])
    return " ".join(map(_flat, value)) if isinstance(value, (list, tuple, set)) else str(value)


def _directions(differences):
    """Only versions that are plain numbers with two dots or more: EasyBuild misjudges 1.0rc1, and Perl's decimals."""
    from easybuild.tools import LooseVersion

    for one in differences:
        if one["name"] and all(re.fullmatch(r"\d{1,3}(\.\d+){2,}", one[side] or "") for side in ("old", "new")):
            was, now = LooseVersion(one["old"]), LooseVersion(one["new"])
            if one["action"] != ("raised" if was < now else "lowered" if now < was else "changed"):
                yield f"{one['name']} {one['old']} to {one['new']} is not {one['action']}"
