"""Random edits, their diffs, and what GNU patch makes of those on a file that has drifted."""

import difflib
import gzip
import io
import subprocess
import tarfile

from ecreview.archives.archive import Archive
from ecreview.archives.patching.applying import apply_patch
from ecreview.archives.patching.tree import Tree
from ecreview.storage.cache import Cache


def tar_of(files, *, is_packed=True):
    """The same bytes at any time, since they are part of some tests' names."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member, content = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else content
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=0) if is_packed else packed.getvalue()


def by_gnu_patch(folder, files, patch, level):
    """The files afterwards, or None if it fails. A new session has no terminal to ask on, as under `eb`."""
    for name, content in files.items():
        (folder / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "tree" / name).write_bytes(content)
    (folder / "the.patch").write_bytes(patch)
    command = ["patch", f"-p{level}", "--no-backup-if-mismatch", "-i", "../the.patch"]
    done = subprocess.run(
        command, cwd=folder / "tree", stdin=subprocess.DEVNULL, capture_output=True, start_new_session=True
    )
    paths = (path for path in (folder / "tree").rglob("*") if path.is_file())
    return None if done.returncode else {str(path.relative_to(folder / "tree")): path.read_bytes() for path in paths}


def by_ecreview(files, patch, level):
    tree = Tree()
    tree.unpack(Archive("demo.tar", "", "", Cache(None), tar_of(files, is_packed=False)))
    if apply_patch(patch, tree, "", level).rejections:
        return None
    return {name: content for name in {*files, *tree.patched} if (content := tree.read(name)) is not None}


def _edited(rng, lines, words, count):
    lines = list(lines)
    for _ in range(count):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.choice([0, 1, 1, 2])] = [rng.choice(words) for _ in range(rng.choice([0, 1, 1, 3]))]
    return lines


def random_case(rng):
    """Few distinct lines, so that hunks fit in several places and both ways round."""
    words = ["\n", "\tindented\n", *(f"line {number}\n" for number in range(rng.choice([2, 6, 50])))]
    old = [rng.choice(words) for _ in range(rng.choice([0, 2, 8, 30, 30]))]
    new = _edited(rng, old, words, rng.randint(1, 4))
    found = _edited(rng, rng.choice([old, old, old, new]), words, rng.choice([0, 1, 1, 2, 4]))
    for lines in (old, new, found):
        if lines and lines[-1] != "\n" and rng.random() < 0.06:
            lines[-1] = lines[-1].rstrip("\n")
    names = ["a/src/file.c" + rng.choice(["", ".orig"]), "b/src/file.c"]
    names = [name if lines or rng.random() < 0.5 else "/dev/null" for name, lines in zip(names, (old, new))]
    diff = list(difflib.unified_diff(old, new, *names, n=rng.choice([3, 3, 3, 2, 1, 0])))
    patch = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in diff)
    slips = [
        lambda text: text.replace("\n \n", "\n\n").replace("\n \t", "\n\t"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: text.rstrip() + "\n",
        lambda text: "".join(f"  {line}" for line in text.splitlines(keepends=True)),
        lambda text: "".join(
            _edited(rng, text.splitlines(keepends=True), ["# note\n", "+more\n", " line 1\n", "text\n"], 1)
        ),
        lambda text: f"diff --git a/src/file.c b/src/file.c\nindex 1234567..89abcde 100644\n{text}-- \n2.39.5\n",
        lambda text: text + text,
    ]
    patch = "What it is for.\n" + (rng.choice(slips)(patch) if rng.random() < 0.4 else patch)
    content = "".join(found).replace("\n", "\r\n" if rng.random() < 0.04 else "\n").encode()
    return {"README": b"x\n", **({"src/file.c": content} if found or rng.random() < 0.5 else {})}, patch.encode()
