"""The cache entry that is read in parts."""

import random

from ecreview.storage.cache import Cache
from ecreview.storage.table import Table


def random_texts(chance, count):
    def word(longest):
        return "".join(chance.choices("kt/\xe9\udce9\n", k=chance.randrange(longest)))

    return {word(8): word(20) for _ in range(count)}


def test_it_holds_what_a_dict_would(tmp_path):
    chance, cache, expected = random.Random(1), Cache(str(tmp_path)), {}
    for _ in range(3):
        texts, writer = random_texts(chance, 4000), Table(cache, "table")
        writer.update(texts)
        expected.update(texts)
        keys = [*expected, *random_texts(chance, 500)]
        for table in (writer, Table(cache, "table")):
            assert list(map(table.get, keys)) == list(map(expected.get, keys))


def test_damage_loses_some_texts_and_changes_none(tmp_path):
    chance, cache = random.Random(2), Cache(str(tmp_path))
    texts = random_texts(chance, 4000)
    Table(cache, "table").update(texts)
    (path,) = tmp_path.rglob("table*")
    content = bytearray(path.read_bytes())
    for offset in chance.sample(range(len(content)), 200):
        content[offset] ^= 1
    path.write_bytes(content)
    Table(cache, "table").update({"new": "text"})
    table = Table(cache, "table")
    kept = {key: text for key in texts if (text := table.get(key)) is not None}
    assert len(texts) / 2 < len(kept) < len(texts)
    assert kept.items() <= texts.items()
    assert table.get("new") == "text"
