"""Effective defaults and downloads, against real easyblock instances. It executes the files, but connects nowhere."""

import argparse
import contextlib
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from benchmarks.oracle import start_easybuild
from ecreview.api import Easyconfig, SourceFile, default_of, downloads_of
from ecreview.knowledge.loading import load_knowledge
from ecreview.repository.site_code import with_site_code
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.parsing import ParsedFile
from tests.support import released_easyconfigs

# EasyBuild fills these in, or converts them, as it parses a file.
_PARSED = ("name", "version", "toolchain", "dependencies", "builddependencies", "hiddendependencies", "parallel")
_MOST_EXTENSIONS = 5


def instance_for(path):
    from easybuild.framework.easyblock import get_easyblock_instance
    from easybuild.framework.easyconfig.easyconfig import process_easyconfig

    return get_easyblock_instance(process_easyconfig(str(path), validate=False, parse_only=True)[0])


def real_downloads(instance):
    """For each stored name: the addresses tried while every download fails, and the checksums that it is given."""
    from easybuild.framework import easyblock
    from easybuild.tools.build_log import EasyBuildError

    found, obtain = {}, instance.obtain_file

    def pretend(name, **options):
        if name == "checksums.json":
            return None
        found.setdefault(name.rpartition("/")[2] if "://" in name else name, ([], []))
        with contextlib.suppress(EasyBuildError):
            obtain(name, **{**options, "force_download": True})
        return None if options.get("warning_only") else name.rpartition("/")[2] if "://" in name else name

    with mock.patch.multiple(
        easyblock,
        download_file=lambda name, url, _: found[name][0].append(url),
        derive_alt_pypi_url=lambda _: None,
        get_source_tarball_from_git=lambda name, *_: name,
        compute_checksum=lambda *_, **__: "",
        verify_checksum=lambda name, checksum, *_: found[name][1].append(checksum) or True,
        print_msg=lambda *_, **__: None,
        print_warning=lambda *_, **__: None,
    ):
        instance.obtain_file = pretend
        instance.fetch_step()
    for file in (*instance.src, *instance.patches):
        found[file["path"]][1].append(file["checksum"])
    return found


def download_differences(easyconfig, instance, counts):
    real = real_downloads(instance)
    ours = {}
    for section in easyconfig.sections:
        for download in downloads_of(section):
            ours.setdefault(download.filename, []).append(download)
    if any(name is None or "%(" in name for name in ours):
        counts["files whose easyblock names its sources"] += 1
        return
    # PyTorch's easyblock fetches a script of its own.
    unlisted = {name for name in real.keys() - ours.keys() if not name.endswith(".py")}
    unfetched = {name for name in ours.keys() - real.keys() if ours[name][0].urls is not None}
    if unlisted or unfetched:
        yield f"names: {sorted(unlisted | unfetched)[:4]}"
    for name in ours.keys() & real.keys():
        counts["downloads"] += 1
        tried, checksums = real[name]
        urls = [url for download in ours[name] for url in download.urls or ()]
        if any(download.urls is None for download in ours[name]) or "%(" in "".join(urls):
            counts["downloads with unknown addresses"] += 1
        elif list(dict.fromkeys(urls)) != list(dict.fromkeys(tried)):
            yield f"{name}: {urls} != {tried}"
        given = [
            resolved(download.section, download.checksum and download.checksum.value.plain) for download in ours[name]
        ]
        if set(map(flat, given)) != set(map(flat, checksums)):
            yield f"{name}: checksum {given} != {checksums}"


def resolved(section, data):
    if isinstance(data, dict):
        return {section.fill(key): item for key, item in data.items()}
    return data


def flat(checksum):
    return repr(checksum).replace("[", "(").replace("]", ")")


def default_differences(easyconfig, instance, counts):
    pairs = [(easyconfig, instance)]
    pairs += zip(easyconfig.components, (one for _, one in getattr(instance, "comp_instances", ())))
    with contextlib.suppress(Exception):  # some look at the build directory as well
        instance.prepare_for_extensions()
    yield from _compare(pairs, counts)
    if easyconfig.extensions:
        instance.cfg.template_values["start_dir"] = ""
        instance.exts = instance.collect_exts_file_info(fetch_files=False, verify_checksums=False)
        chosen = random.Random(1).sample(range(len(instance.exts)), min(len(instance.exts), _MOST_EXTENSIONS))
        instance.exts = [instance.exts[index] for index in chosen]
        instance.init_ext_instances()
        yield from _compare(zip([easyconfig.extensions[index] for index in chosen], instance.ext_instances), counts)


def _compare(pairs, counts):
    for section, instance in pairs:
        where, config = f"{type(section).__name__} {section.name}", instance.cfg
        counts[type(section).__name__] += 1
        if getattr(section.easyblock, "name", None) != type(instance).__name__:
            yield f"{where}: {section.easyblock and section.easyblock.name} != {type(instance).__name__}"
            continue
        conduct = section.easyconfig.knowledge._conduct(section.easyblock.ancestors)
        options = getattr(instance, "options", {})
        with config.disable_templating():
            real = {name: config[name] for name in config._config if name not in _PARSED}
        real["easyblock"] = type(instance).__name__
        if "modulename" in options and "modulename" not in real and section.get("options") is None:
            real["modulename"] = options["modulename"]
        if hasattr(type(instance), "build_type"):
            real["build_type"] = instance.build_type
        for name in real.keys() - section.settings.keys():
            default = default_of(section, name)
            counts["defaults known" if default else "defaults unknown"] += 1
            if default is None or _is_equal(section, default, real[name]):
                continue
            if not (conduct.changes(name) and not default.is_forced) and not _is_collected(section, name):
                yield f"{where}: {name} {default.data!r} != {real[name]!r}"


def _is_equal(section, default, real):
    def filled(data):
        if isinstance(data, dict):
            return {filled(key): filled(item) for key, item in data.items()}
        return (
            [*map(filled, data)]
            if isinstance(data, (list, tuple))
            else section.fill(data)
            if isinstance(data, str)
            else data
        )

    return filled(default.data) == filled(real)


def _is_collected(section, name):
    """An easyblock adds its components' files, its crates and its options for extensions to what it starts with."""
    easyblock = section.easyblock
    if name in ("sources", "source_urls", "exts_filter") and section.get("dummy_package"):
        return True
    if name == "sources" and easyblock.is_a("Cargo"):
        return True
    if name == "exts_default_options" or (name == "patches" and easyblock.is_a("EB_Python")):
        return True
    return name in ("sources", "patches", "checksums") and easyblock.is_a("Bundle")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files of your own; without them, a sample of the release")
    parser.add_argument("--sample", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--easyblocks", help="a folder with a site's easyblocks")
    options = parser.parse_args()
    paths = options.paths or random.Random(options.seed).sample(released_easyconfigs(), options.sample)
    knowledge, counts = load_knowledge(Cache.of_user()), Counter()
    if options.easyblocks:
        knowledge = with_site_code(knowledge, [Root(options.easyblocks)], Files(), Cache(None))
    with tempfile.TemporaryDirectory() as scratch:
        start_easybuild(scratch, *([f"--include-easyblocks={options.easyblocks}/*.py"] if options.easyblocks else []))
        for path in paths:
            easyconfig = Easyconfig(ParsedFile(SourceFile(str(path), path.read_bytes())), knowledge)
            try:
                instance = instance_for(path)
                found = [*download_differences(easyconfig, instance, counts)]
                found += default_differences(easyconfig, instance, counts)
            except Exception as error:
                counts["files that EasyBuild refuses here"] += 1
                print(f"{path.name}: {type(error).__name__}: {str(error)[:150]}", file=sys.stderr)
                continue
            counts.update(files=1, differences=len(found))
            print(*(f"{path.name}: {one}\n" for one in found), sep="", end="", flush=True)
    print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
    return bool(counts["differences"])


if __name__ == "__main__":
    sys.exit(main())
