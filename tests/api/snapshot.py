"""What has been released, and what would break it.

At a release, `python -m tests.api.snapshot [CHECKOUT]` adds the new names to released.json. It refuses while a released
one is broken.
"""

import json
import sys
from pathlib import Path

from tests.api.surface import STANDARD_BASES, read_surface

RELEASED = Path(__file__).with_name("released.json")


def snapshot(surface):
    """By dotted name: kind, parameters and bases. Types that are not exported go by their bare names."""
    listed = {one.name for module, names in surface.items() if module for one in names} | {*STANDARD_BASES}
    entries = {}
    for module, names in surface.items():
        for one in names:
            path = f"{module.removeprefix('ecreview.')}.{one.name}" if module else one.name
            if one.kind != "alias":
                entries[path] = _entry(one, listed)
                entries |= {f"{path}.{member.name}": _entry(member, listed) for member in one.members}
    return entries


def _entry(one, listed):
    entry = {"kind": one.kind}
    if one.parameters is not None:
        entry["parameters"] = [name + (f"={default}" if default else "") for name, _, default in one.parameters]
    if bases := [base for base in one.bases if base in listed]:
        entry["bases"] = bases
    return entry


def breaks(released, current):
    """A sentence for each."""
    found = []
    for path, old in released.items():
        new = current.get(path) or current.get(f"api.{path}")  # a type may come to be exported
        if new is None:
            found.append(f"{path} is gone")
        elif new["kind"] != old["kind"]:
            found.append(f"{path} has changed from {old['kind']} to {new['kind']}")
        elif lost := [base for base in old.get("bases", ()) if base not in new.get("bases", ())]:
            found.append(f"{path} is no longer a {lost[0]}")
        elif "parameters" in old:
            before, after = old["parameters"], new.get("parameters", [])
            if not _takes_the_same_calls(before, after) or (old["kind"] == "tuple" and len(before) != len(after)):
                found.append(f"{path} has changed from ({', '.join(before)}) to ({', '.join(after)})")
    return found


def _takes_the_same_calls(before, after):
    """A parameter may gain a default, and one with a default may be added where it moves no other."""
    old, new = (dict(one.partition("=")[::2] for one in parameters if one != "*") for parameters in (before, after))
    old_order, new_order = _positional(before), _positional(after)
    return (
        new_order[: len(old_order)] == old_order
        and all(name in new and default in ("", new[name]) for name, default in old.items())
        and all(default or name.startswith("*") for name, default in new.items() if name not in old)
        and (len(old_order) == len(new_order) or not any(name[0] == "*" != name[1] for name in old))
    )


def _positional(parameters):
    end = next((index for index, one in enumerate(parameters) if one.startswith("*")), len(parameters))
    return [one.partition("=")[0] for one in parameters[:end]]


def renew(checkout, path=RELEASED):
    current = snapshot(read_surface(checkout))
    if broken := breaks(json.loads(path.read_text()) if path.exists() else {}, current):
        sys.exit("\n".join([f"{path} is left as it is, since released names are broken:", *broken]))
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in current.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    renew(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[2])
