"""Compare `unmet-requirement` with `pip check`, on environments that pip really builds.

    python -m benchmarks.pip_check FOLDER [PYTHON]...

FOLDER has sdists of this project's own dependencies, from `pip download --no-deps --no-binary NAME NAME==VERSION`. Each
environment is a seeded draw from them, written as a bundle and a bundle that it depends on. ecreview reads the sdists.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name, parse_sdist_filename

ENVIRONMENTS = 10
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def bundle(name, version, needs, sdists):
    parts = [(*map(str, parse_sdist_filename(one.name)), {"source_tmpl": one.name}) for one in sdists]
    head = f"name = {name!r}\nversion = {version!r}\nhomepage = 'https://example.org'\ndescription = 'A draw.'\n"
    return f"easyblock = 'PythonBundle'\n{head}toolchain = SYSTEM\ndependencies = {needs!r}\nexts_list = {parts!r}\n"


def by_pip(python, wheels, scratch):
    subprocess.run([python, "-m", "venv", "--without-pip", scratch / "env"], check=True)
    pip = [*PIP, "--python", scratch / "env" / "bin" / "python"]
    subprocess.run([*pip, "install", "-q", "--no-deps", "--no-index", "--ignore-requires-python", *wheels], check=True)
    said = subprocess.run([*pip, "check"], capture_output=True, text=True).stdout
    found = re.findall(r"(?m)^(\S+) \S+ (requires|has requirement) ([\w.-]+)", said)
    return {(canonicalize_name(user), canonicalize_name(name), verb != "requires") for user, verb, name in found}


def by_ecreview(python, own, below, folder, scratch):
    from benchmarks.planted_sources import Bench

    version = subprocess.run([python, "-V"], capture_output=True, text=True).stdout.split()[1]
    (scratch / f"Python-{version}.eb").write_text(bundle("Python", version, [], []))
    (scratch / "below-1.eb").write_text(bundle("below", "1", [("Python", version)], below))
    (scratch / "top-1.eb").write_text(bundle("top", "1", [("Python", version), ("below", "1")], own))
    bench, path = Bench(str(folder)), str(scratch / "top-1.eb")
    shortfalls = bench.checker(path)[1].archives.shortfalls(bench.read(path))
    found = [one for one in shortfalls if not one.need.is_for_build and one.need.name != "Python"]
    return {(one.section.name, canonicalize_name(one.need.name), one.kind == "version") for one in found}


def wheel_of(sdist, scratch):
    """None unless it is pure Python, and so fits every interpreter."""
    subprocess.run([*PIP, "wheel", "-q", "--no-deps", "-w", scratch / sdist.name, sdist], capture_output=True)
    return next((scratch / sdist.name).glob("*-none-any.whl"), None)


def main(folder, *pythons):
    folder, rng, versions = Path(folder).resolve(), random.Random(1), {}
    with tempfile.TemporaryDirectory() as built:
        wheels = {one: wheel for one in sorted(folder.glob("*.tar.gz")) if (wheel := wheel_of(one, Path(built)))}
        for sdist in wheels:
            versions.setdefault(parse_sdist_filename(sdist.name)[0], []).append(sdist)
        for python in [one for one in pythons or [sys.executable] for _ in range(ENVIRONMENTS)]:
            share = rng.choice([0.5, 0.8, 1])
            drawn = [rng.choice(own) for own in versions.values() if rng.random() < share]
            rng.shuffle(drawn)
            below, own = drawn[: len(drawn) // 4], drawn[len(drawn) // 4 :]
            names = {parse_sdist_filename(one.name)[0] for one in own}
            with tempfile.TemporaryDirectory() as scratch:
                theirs = {one for one in by_pip(python, map(wheels.get, drawn), Path(scratch)) if one[0] in names}
            with tempfile.TemporaryDirectory() as scratch:
                ours = by_ecreview(python, own, below, folder, Path(scratch))
            counts = {
                "packages": len(drawn),
                "both": len(ours & theirs),
                "of those, versions": sum(one[2] for one in ours & theirs),
            }
            print(
                json.dumps({**counts, "only pip": sorted(theirs - ours), "only ecreview": sorted(ours - theirs)}),
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
