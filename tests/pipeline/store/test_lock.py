"""The lease that stands in for a file lock on other file systems."""

import json
import time
import uuid

import pytest

from pipeline.store import lock
from pipeline.store.folder import open_folder
from transforms.errors import GistmillError

FIRST, SECOND = "20270101T020000Z-000001", "20270102T020000Z-000002"


@pytest.fixture
def folder():
    return open_folder(f"memory://{uuid.uuid4()}")


def rewrite(folder, **fields):
    name = f"{lock.LEASES}/{FIRST}"
    folder.write(name, json.dumps(json.loads(folder.read(name)) | fields).encode())


def test_a_live_run_keeps_others_out_until_it_ends(folder):
    with lock.locked(folder, FIRST) as confirm:
        rewrite(folder, machine="another")
        with pytest.raises(GistmillError, match="Another run"), lock.locked(folder, SECOND):
            pass
        confirm()
    with lock.locked(folder, SECOND) as confirm:
        confirm()


def test_a_lapsed_lease_is_taken_over_and_its_holder_cannot_commit(folder):
    with lock.locked(folder, FIRST) as confirm:
        rewrite(folder, machine="another", at=time.time() - lock.LEASE_SECONDS)
        with lock.locked(folder, SECOND), pytest.raises(GistmillError, match="took over"):
            confirm()


def test_a_long_run_renews_its_lease(folder, wait_for, monkeypatch):
    monkeypatch.setattr(lock, "RENEWAL_SECONDS", 0.01)
    with lock.locked(folder, FIRST):
        first = folder.read(f"{lock.LEASES}/{FIRST}")
        assert wait_for(lambda: folder.read(f"{lock.LEASES}/{FIRST}") not in (first, None), 10)
