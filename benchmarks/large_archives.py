"""Time and peak memory of `check` on a very large source and on hostile archives, each run twice.

python -m benchmarks.large_archives
"""

import gzip
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path

from ecreview.testing.snippets import completed

MIB = 2**20


def header(name, size=0):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf(tarfile.GNU_FORMAT)


def large(stream):
    chunk = os.urandom(MIB)
    stream.write(header("demo/data", 2048 * MIB))
    stream.writelines([chunk] * 2048)


def zeros(stream):
    stream.writelines([gzip.compress(header("demo/zeros", 7168 * MIB)), *[gzip.compress(bytes(16 * MIB))] * 448])


def many_zeros(stream):
    stream.writelines([gzip.compress(header("demo/zeros", MIB) + bytes(MIB))] * 10_000)


def members(stream):
    for start in range(0, 300_000, 1000):
        stream.write(gzip.compress(b"".join(header(f"demo/{start + number}") for number in range(1000))))


def zip_members(stream):
    with zipfile.ZipFile(stream, "w") as archive:
        for number in range(300_000):
            archive.writestr(str(number), "")


CASES = {
    "2 GiB, sound": ("demo.tar", large),
    "one member of 7 GiB of zeros": ("demo.tar.gz", zeros),
    "10,000 members of 1 MiB of zeros": ("demo.tar.gz", many_zeros),
    "300,000 members": ("demo.tar.gz", members),
    "300,000 members, zip": ("demo.zip", zip_members),
}


def measured(command, environment):
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
    said = process.stdout.readline().strip()
    usage = os.wait4(process.pid, 0)[2]
    return f"{time.monotonic() - started:.1f} s, {usage.ru_maxrss // 1024} MiB", said.partition(" ")[2]


def main():
    for title, (name, write) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            # In a process of its own, whose memory the measured one must not inherit.
            if os.fork() == 0:
                with open(f"{folder}/{name}", "wb") as stream:
                    write(stream)
                os._exit(0)
            os.wait()
            path = Path(folder, "demo.eb")
            path.write_text(completed(f"sources = ['{name}']\n"))
            command = [sys.executable, "-m", "ecreview", "check", "--format=concise", path]
            command += ["--select", "missing-checksum" if write is large else "unreadable-archive"]
            measured(command, os.environ)
            runs = [measured([*command, "--source-path", folder], os.environ) for _ in range(2)]
            print(f"{title}: {runs[0][0]}; again {runs[1][0]}\n  {runs[0][1]}", flush=True)


if __name__ == "__main__":
    main()
