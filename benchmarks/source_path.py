"""Lay out a source path for the released easyconfigs, from files and git clones that are at hand. Nothing is fetched.

    python -m benchmarks.source_path OUTPUT --files FOLDER --clones OWNER/NAME=PATH ...

A file counts if a released easyconfig has its checksum, and so does `git archive` of a tag or commit that one names.
With --stand-ins, a Python or R package that is called NAME gets the top folder of its tag instead. That has another
checksum than the registry's file, and the same requirements.
OUTPUT/easyconfigs.txt lists the easyconfigs that have a source there.
"""

import argparse
import hashlib
import re
import subprocess
from functools import cache
from pathlib import Path

from ecreview.api import Easyconfig, SourceFile, downloads_of, language_of, package_key
from ecreview.knowledge.loading import load_knowledge
from ecreview.repository.lookup import letter_folder
from ecreview.repository.trees import installed_easyconfigs
from ecreview.storage.cache import Cache
from ecreview.syntax.parsing import ParsedFile

ON_GITHUB = re.compile(r"https://github\.com/([^/]+/[^/]+)/archive/(?:refs/tags/)?(.+)\.tar\.gz")


def released():
    knowledge = load_knowledge(Cache.of_user())
    for path in sorted(Path(installed_easyconfigs()).glob("?/*/*.eb")):
        yield Easyconfig(ParsedFile(SourceFile(str(path), path.read_bytes())), knowledge)


@cache
def as_github_packs(clone, name, revision):
    """Byte for byte, unless the project has been renamed or the clone lacks a large file."""
    commit = subprocess.run(
        ["git", "-C", clone, "rev-parse", "-q", "--verify", revision], capture_output=True, text=True
    )
    label = commit.stdout.strip() if re.fullmatch(r"[0-9a-f]{7,}", revision) else re.sub(r"^[vV](?=\d)", "", revision)
    command = ["git", "-C", clone, "archive", f"--prefix={name}-{label.replace('/', '-')}/", revision]
    tar = subprocess.run(command, capture_output=True)
    return None if tar.returncode else subprocess.run(["gzip", "-cn"], input=tar.stdout, capture_output=True).stdout


@cache
def stand_in(clone, version):
    for tag in (f"v{version}", version):
        listing = subprocess.run(
            ["git", "-C", clone, "ls-tree", tag], capture_output=True, text=True
        ).stdout.splitlines()
        if names := [
            line.partition("\t")[2] for line in listing if " blob " in line or line.endswith("\trequirements")
        ]:
            command = ["git", "-C", clone, "archive", "--format=tar.gz", "--prefix=package/", tag, *names]
            return subprocess.run(command, capture_output=True).stdout
    return None


def content_of(download, files, clones):
    digests = {digest.text for digest in download.digests}
    content = next((files[one].read_bytes() for one in digests if one in files), None)
    named = ON_GITHUB.fullmatch(download.own_urls[0]) if download.kind == "source" and download.own_urls else None
    if content is None and named and named[1].lower() in clones:
        content = as_github_packs(*clones[named[1].lower()], named[2])
    return content if content and hashlib.sha256(content).hexdigest() in digests else None


def stand_in_for(download, _, clones):
    section = download.section
    if download.kind != "source" or not language_of(section) or not (download.name or "").endswith(".tar.gz"):
        return None
    clone = next((path for path, name in clones.values() if package_key(name) == package_key(section.name)), None)
    return clone and stand_in(clone, section.version)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--files", type=Path, required=True)
    parser.add_argument("--clones", nargs="*", default=[])
    parser.add_argument("--stand-ins", action="store_true")
    options = parser.parse_args()
    files = {hashlib.sha256(path.read_bytes()).hexdigest(): path for path in options.files.iterdir()}
    clones = {name.lower(): (path, name.partition("/")[2]) for name, path in (one.split("=") for one in options.clones)}
    users, found = {}, set()
    for easyconfig in released():
        for download in (one for section in easyconfig.sections for one in downloads_of(section)):
            if content := (stand_in_for if options.stand_ins else content_of)(download, files, clones):
                folder = options.output / letter_folder(download.location) / download.location
                folder /= "extensions" * (download.section.kind == "extension")
                folder.mkdir(parents=True, exist_ok=True)
                (folder / download.filename).write_bytes(content)
                users[easyconfig.source.path] = None
                found.add(hashlib.sha256(content).digest())
    (options.output / "easyconfigs.txt").write_text("".join(f"{path}\n" for path in users))
    print(f"{len(found)} archives, for {len(users)} easyconfigs")


if __name__ == "__main__":
    main()
