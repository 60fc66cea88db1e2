"""What `checksums.json` has for a file, for invalid-checksum."""

from __future__ import annotations

from ecreview.api import Finding, Pairing, is_sha256
from ecreview_checks.sources._names import label


def about_stored(file: Pairing, digest: object) -> Finding | None:
    place, name = file.download.name_value, label(file.download)
    if isinstance(digest, dict) and file.download.filename in digest:
        return about_stored(file, digest[file.download.filename])
    if isinstance(digest, list) and all(isinstance(one, (str, dict)) for one in digest):
        texts = [one for one in digest if isinstance(one, str)]
        if len({len(one) for one in texts}) < len({*texts}):
            message = f"`checksums.json` has a list for {name}, and EasyBuild wants all of a list to match. Keep one"
            return Finding(place, message)
        return next(filter(None, (about_stored(file, one) for one in digest)), None)
    if digest is None or (isinstance(digest, str) and is_sha256(digest) and file.sha256 in (None, digest)):
        return None
    if not isinstance(digest, str):
        return Finding(place, f"EasyBuild cannot use what `checksums.json` has for {name}. Write one SHA256, in quotes")
    if is_sha256(digest):
        return Finding(place, f"`checksums.json` has the wrong checksum for {name}: it is `{file.sha256}`")
    return Finding(place, f"The checksum of {name} in `checksums.json` is not a SHA256", site=len(digest) != 32)
