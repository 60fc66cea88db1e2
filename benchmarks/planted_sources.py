"""Plant each fault of the rules on sources in released easyconfigs, and see whether it is found and mended.

    python -m benchmarks.planted_sources SOURCE_PATH [LIST]

SOURCE_PATH is from `benchmarks.source_path`. LIST names the easyconfigs to use, by default all of those.
"""

import os
import re
import sys
from collections import Counter
from pathlib import Path

from benchmarks.oracle import parsed_by_easybuild
from ecreview.api import (
    Easyconfig,
    SourceFile,
    downloads_of,
    language_of,
    package_key,
    remove_dependency,
    remove_extension,
)
from ecreview.engine.discovery import discover_rules
from ecreview.engine.fixing import fix_files
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.engine.workspace import Workspace
from ecreview.knowledge.loading import load_knowledge
from ecreview.model.easyconfig.checksum_edits import remove_checksum
from ecreview.model.easyconfig.patch_edits import add_patch
from ecreview.repository.trees import Trees
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from ecreview.syntax.parsing import ParsedFile

RULES = ("checksum-mismatch", "missing-checksum", "patch-does-not-apply", "missing-build-backend", "unmet-requirement")
MOST_OF_A_KIND = 3


class Bench:
    def __init__(self, source_path):
        cache = Cache.of_user()
        self.knowledge, self.settings = load_knowledge(cache), Settings(select=RULES, source_path=(source_path,))
        self.workspace = Workspace(discover_rules(cache), self.knowledge, cache, Files(previous={}))

    def checker(self, path):
        target = Target(path, path, self.settings, Trees().placed(os.path.dirname(path))[1])
        return target, self.workspace.checker(target, [target])

    def read(self, path, content=None):
        return Easyconfig(ParsedFile(SourceFile(path, content or Path(path).read_bytes())), self.knowledge)

    def judge(self, rule, source, before=None):
        """Whether the rule reports it, the text after its fixes, and whether that is clean."""
        self.workspace.files.previous.clear()
        self.workspace.files.previous.update({} if before is None else {source.path: Blob(before)})
        target, checker = self.checker(source.path)
        (file,) = checker.check([(target, source)])
        assert not file.failures, file.failures
        changes = fix_files(checker, [(target, source)], unsafe=True, takes=lambda one: one.rule == rule).changes
        fixed = SourceFile(source.path, changes[0].after.content) if changes else None
        is_clean = fixed and not any(one.rule == rule for one in checker.check([(target, fixed)])[0].diagnostics)
        return any(one.rule == rule for one in file.diagnostics), fixed, bool(is_clean)


def digests_in(text):
    return sorted(re.findall(r"\b[0-9a-f]{64}\b", text))


def checksum_faults(easyconfig, archives):
    source = easyconfig.source
    at_hand = [one for section in easyconfig.sections for one in downloads_of(section) if archives.of(one)]
    for download in [one for one in at_hand if len(one.digests) == 1][:1]:
        digest = download.digests[0].text
        wrong = SourceFile(source.path, source.content.replace(digest.encode(), digest[::-1].encode()))
        yield "wrong checksum, old source", "checksum-mismatch", wrong, wrong.content + b"# edited\n", None
        yield "wrong checksum, added source", "checksum-mismatch", wrong, b"", digests_in(source.text)
        if edits := remove_checksum(download):
            yield "no checksum", "missing-checksum", source.edited(edits), None, digests_in(source.text)


def patch_faults(easyconfig, archives, repository):
    """A patch that is listed twice is applied already the second time."""
    for patch in [one for one in archives.patch_verdicts(easyconfig) if one.index == len(one.section.patches) - 1][:1]:
        if edits := add_patch(patch.section, patch, patch.index + 1, repository.local_file(patch).sha256):
            yield (
                "applied patch",
                "patch-does-not-apply",
                easyconfig.source.edited(edits),
                None,
                digests_in(easyconfig.source.text),
            )


def requirement_faults(bench, easyconfig, archives, repository):
    """Take away each dependency or extension that alone provides something that an archive asks for."""
    from ecreview.archives.needs.sections import metadata_of

    loaded = repository.build_modules(easyconfig)
    python = next((one.version for one in loaded if one.name == "Python"), None)
    described = [
        (one, metadata_of(one, archives._supply, python))
        for one in easyconfig.sections
        if one.name and language_of(one)
    ]
    needs = {package_key(need.name): need for _, metadata in described if metadata for need in metadata.needs}
    removals = [
        (remove_dependency(easyconfig, one, with_comments=True), True)
        for one in easyconfig.all_dependencies
        if one.name not in ("Python", "R")
    ]
    removals += [
        (remove_extension(one), False) for one in easyconfig.extensions if package_key(one.name or "") in needs
    ]
    for edits, is_dependency in removals:
        changed = bench.read(easyconfig.source.path, easyconfig.source.edited(edits).content)
        for key, need in needs.items() if edits else ():
            if is_provided(easyconfig, repository, key, need) and not is_provided(changed, repository, key, need):
                rule = (
                    "missing-build-backend" if need.is_for_build and need.language == "Python" else "unmet-requirement"
                )
                taken, purpose = "dependency" if is_dependency else "extension", "build" if need.is_for_build else "run"
                yield f"{need.language}: no {taken} to {purpose}", rule, changed.source, None, is_dependency or None
                break


def is_provided(easyconfig, repository, key, need):
    modules = (
        repository.build_modules(easyconfig)
        if need.is_for_build
        else repository.closure(easyconfig, run_time_only=True)
    )
    own = any(package_key(one.name or "") == key for one in easyconfig.sections)
    return own or any(one.language == need.language for one in repository.providers(key, modules))


def main(source_path, listing=None):
    bench, counts = Bench(os.path.abspath(source_path)), Counter()
    for path in Path(listing or f"{source_path}/easyconfigs.txt").read_text().split():
        easyconfig, (_, checker) = bench.read(path), bench.checker(path)
        archives, repository, seen = checker.archives, checker.repository, Counter()
        faults = [
            *checksum_faults(easyconfig, archives),
            *patch_faults(easyconfig, archives, repository),
            *requirement_faults(bench, easyconfig, archives, repository),
        ]
        for kind, rule, source, before, expected in faults:
            seen[kind] += 1
            if seen[kind] > MOST_OF_A_KIND:
                continue
            is_found, fixed, is_clean = bench.judge(rule, source, before)
            is_mended = is_clean and (not isinstance(expected, list) or digests_in(fixed.text) == expected)
            if fixed:
                parsed_by_easybuild(fixed.text)
            counts.update(
                {
                    (kind, "planted"): 1,
                    (kind, "found"): is_found,
                    (kind, "fixed"): bool(fixed),
                    (kind, "mended"): is_mended,
                }
            )
            if not is_found or (expected and not is_mended):
                gone = [line.strip() for line in easyconfig.source.lines if line not in source.lines][:1]
                print(f"{'not mended' if is_found else 'missed'}: {kind}: {os.path.basename(path)} {gone}", flush=True)
    for kind in sorted({kind for kind, _ in counts}):
        print(f"{kind}:", ", ".join(f"{counts[kind, one]} {one}" for one in ("planted", "found", "fixed", "mended")))


if __name__ == "__main__":
    main(*sys.argv[1:])
