"""Archives as they really come, and as someone hostile would make them."""

import bz2
import gzip
import io
import lzma
import os
import random
import tarfile
import time
import tracemalloc
import zipfile

import pytest

from ecreview.archives.archive import Archive
from ecreview.archives.reading import limits
from ecreview.storage.cache import Cache
from tests.gnu_patch import tar_of
from tests.site_with_sources import SOURCE, only, sha256, zip_of

FILES = {f"demo-1.0/{number}.txt": random.Random(number).randbytes(3000) for number in range(6)}
TAR = tar_of(FILES, is_packed=False)
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
SOUND = {
    "plain": TAR,
    "zip": zip_of(FILES),
    **{name: pack(TAR) for name, pack in PACKERS.items()},
    **{f"{name} in two streams": pack(TAR[:7168]) + pack(TAR[7168:]) for name, pack in PACKERS.items()},
    "xz with padding": lzma.compress(TAR[:5000]) + bytes(8) + lzma.compress(TAR[5000:]) + bytes(4),
}


def archive_of(content, name="demo.tar.gz"):
    return Archive(name, "", "", Cache(None), content)


def header(name, size=0, kind=tarfile.REGTYPE, link=""):
    member = tarfile.TarInfo(name)
    member.size, member.type, member.linkname = size, kind, link
    return member.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize("kind", SOUND)
def test_every_member_is_read(kind):
    archive = archive_of(SOUND[kind])
    assert archive.fault is None
    assert {name: archive.read(name) for name in archive.names()} == FILES


@pytest.mark.parametrize("kind", SOUND)
def test_an_archive_that_is_cut_short_is_told(kind):
    assert archive_of(SOUND[kind][:9000]).fault == ("damage", "is cut short")


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zip"])
def test_a_flipped_byte_is_noticed(kind):
    content = bytearray(SOUND[kind])
    content[len(content) // 2] ^= 1
    assert archive_of(bytes(content)).fault.kind == "damage"


def test_a_broken_header_is_not_taken_for_the_end():
    assert archive_of(TAR[:3584] + b"x" * 512 + TAR[4096:]).fault == ("damage", "is damaged")


def test_no_damage_crashes_the_reader():
    rng = random.Random(1)
    kinds = set()
    for _ in range(400):
        content = bytearray(SOUND[rng.choice(["plain", "zip", "zip", "gz", "xz"])])
        for _ in range(rng.randint(1, 4)):
            content[rng.choice([rng.randrange(300), -rng.randrange(1, 500)])] = rng.choice([0, 255, rng.randrange(256)])
        archive = archive_of(bytes(content))
        kinds.add(archive.fault and archive.fault.kind)
        assert all(len(archive.read(name) or b"") <= 3000 for name in list(archive.names())[:2])
    assert {None, "damage"} <= kinds


@pytest.mark.parametrize("name", ["demo.sh", "demo.gem", "demo.iso", "demo.tar.zst", "table.csv.gz", "demo.html"])
def test_anything_else_is_only_hashed(name):
    archive = archive_of(b"anything\n", name)
    assert (archive.fault, archive.names(), archive.sha256) == (None, [], sha256(b"anything\n"))


def test_no_name_or_link_reaches_the_disk(tmp_path, monkeypatch):
    secret = tmp_path / "secret"
    secret.write_text("mine")
    monkeypatch.chdir(tmp_path)
    members = [
        header("../escaped"),
        header(str(tmp_path / "absolute")),
        header("link", 0, tarfile.SYMTYPE, str(secret)),
    ]
    archive = archive_of(b"".join([*members, header("hard", 0, tarfile.LNKTYPE, "secret"), bytes(1024)]))
    assert [archive.read(name) for name in ("link", "hard", "../escaped")] == [None] * 3
    assert os.listdir(tmp_path) == ["secret"]


def xz_with_large_dictionary():
    content = bytearray(lzma.compress(TAR))
    content[16] = 40  # 4 GiB
    content[20:24] = zipfile.crc32(content[12:20]).to_bytes(4, "little")
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (header("large", 2**40), "unpacks to more than 4 GiB"),
        (gzip.compress(header("zeros", 2**30)), "unpacks to more than 200 times its size"),
        (header("././@LongLink", 2**31, tarfile.GNUTYPE_LONGNAME), "has a header of more than 1 MiB"),
        (header("attributes", 2**31, tarfile.XHDTYPE), "has a header of more than 1 MiB"),
        (gzip.compress(header("a") * 101), "has more than 100 members"),
        (zip_of({str(number): "" for number in range(101)}), "has more than 100 members"),
        (xz_with_large_dictionary(), "takes over 256 MiB to unpack"),
    ],
    ids=["size", "ratio", "name", "attributes", "tar members", "zip members", "dictionary"],
)
def test_past_a_limit_nothing_large_is_held(content, text, monkeypatch):
    monkeypatch.setattr(limits, "MOST_MEMBERS", 100)
    tracemalloc.start()
    fault, (_, peak) = archive_of(content).fault, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert fault == ("limit", text)
    assert peak < 4 * 2**20


def test_what_follows_the_last_member_counts_too(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 2**20)
    assert archive_of(bz2.compress(header("a") + bytes(2**22))).fault.kind == "limit"


def test_a_zip_member_that_cannot_be_bounded_is_not_unpacked():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("zeros", bytes(1000))
    archive = archive_of(packed.getvalue())
    assert (archive.fault, archive.read("zeros")) == (None, None)


def test_a_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    path, cache = tmp_path / "demo.tar.gz", Cache(str(tmp_path / "cache"))

    def look():
        time.sleep(0.06)  # a file this fresh could change again unnoticed
        archive = Archive(path.name, "", str(path), cache)
        return archive.sha256, archive.fault, archive.read("demo-1.0/1.txt")

    path.write_bytes(SOUND["gz"])
    first, opened, opening = look(), [], Archive._open
    monkeypatch.setattr(Archive, "_open", lambda self: opened.append(1) or opening(self))
    assert (look(), len(opened)) == (first, 1)
    status = path.stat()
    path.write_bytes(SOUND["gz"][:-1] + b"\1")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert look()[0] == sha256(path.read_bytes())


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_truncated_archive_is_one_finding_and_the_run_goes_on(site, is_listed):
    cut, other = site.put("demo-1.0.tar.gz", SOUND["gz"][:9000]), site.put("other.tar.gz", FILES)
    site.put_beside("fix.patch", "--- a/none\n+++ b/none\n@@ -1 +1 @@\n-a\n+b\n")
    code = "sources = [SOURCE_TAR_GZ, 'other.tar.gz']\npatches = ['fix.patch']\n"
    code += f"checksums = ['{cut if is_listed else other[::-1]}', '{cut[::-1]}']\n"
    first, second = site.check(code)
    assert only([first], "unreadable-archive" if is_listed else "checksum-mismatch", "is cut short")
    assert only([second], "`other.tar.gz`", other)


def test_a_small_archive_past_a_limit_is_a_warning(site):
    site.put("demo-1.0.tar.gz", gzip.compress(header("zeros", 2**33)))
    assert only(site.check(SOURCE), "warning[unreadable-archive]", "more than 4 GiB")


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("a.tar.gz", "plain", "is a plain tar file"),
        ("a.zip", "gz", "as zip"),
        ("a.tar", "zip", "zip"),
        ("a.tar", "xz", None),
    ],
)
def test_easybuild_goes_by_the_name(site, name, kind, words):
    site.put(name, SOUND[kind])
    findings = site.check(f"sources = ['{name}']\n")
    assert only(findings, "unreadable-archive", words) if words else findings == []
    assert site.check(f"easyblock = 'Binary'\nsources = ['{name}']\n") == []
