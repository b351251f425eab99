from unittest import mock

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from pipeline.store import ids
from pipeline.store.folder import open_folder

rows = st.tuples(st.text("ab7é", min_size=1, max_size=3), st.sampled_from(["", "A summary."]))
runs = st.lists(st.lists(rows, max_size=12), min_size=1, max_size=4)


def store(folder, name, shards):
    for number, shard in enumerate(shards):
        columns = [pa.array([row[n] for row in shard], pa.string()) for n in range(2)]
        folder.write(f"{name}{number}", ids.marks_of(pa.table(columns, names=["id", "summary"])))
    return [f"{name}{n}" for n in range(len(shards))], [row for shard in shards for row in shard]


@given(runs, runs, st.integers(3, 60))
def test_counts_equal_those_of_sets_in_any_memory(old, new, memory):
    folder = open_folder("memory://ids")
    (old_files, old), (new_files, new) = store(folder, "old", old), store(folder, "new", new)
    had, has = ({id for id, summary in run if summary} for run in (old, new))
    with mock.patch.object(ids, "MARKS_IN_MEMORY", memory):
        assert ids.count_duplicates(folder, old_files, len(old)) == len(old) - len(dict(old))
        assert ids.count_lost(folder, old_files, new_files, len(old)) == (len(had - has), len(had))
