import functools
import http.server
import threading

import pyarrow.parquet as pq
import pytest

from pipeline import retries


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(retries, "PAUSES", (0, 0))


def test_a_stream_goes_on_where_it_broke():
    breaks = [1, 3, 3]

    def stream():
        for item in range(5):
            if breaks and breaks[0] == item:
                breaks.pop(0)
                raise ValueError from TimeoutError()
            yield item

    assert list(retries.resuming(stream)) == [0, 1, 2, 3, 4]
    assert not breaks


@pytest.mark.parametrize(("error", "tries"), [(PermissionError, 1), (ConnectionResetError, 3)])
def test_only_a_passing_error_is_retried_and_not_for_ever(error, tries):
    calls = []

    def fail():
        calls.append(error)
        raise error

    with pytest.raises(error):
        retries.retrying(fail)
    assert len(calls) == tries


@pytest.mark.service
def test_a_busy_web_server_is_read_and_its_token_is_kept_nowhere(gistmill, corpus, out):
    class Busy(http.server.SimpleHTTPRequestHandler):
        gets = 0

        def do_GET(self):
            Busy.gets += 1
            self.send_error(503) if Busy.gets in (1, 3) else super().do_GET()

        def log_message(self, *args):
            pass

    corpus.write_rows("e", [("Some words.", ""), ("Too", "many", "cells")], header=("text", "x"))
    handler = functools.partial(Busy, directory=corpus)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://me:hunter2@127.0.0.1:{server.server_port}/e.csv?token=hunter2"
        options = ["--max-rejects", 1, "--", "--job_name", "hunter2"]
        outcome = gistmill("run", url, "-o", out, *options)
        missing = gistmill("run", url.replace("e.csv", "x.csv"), "-o", out)
        server.shutdown()
    assert (outcome.status, missing.status) == (0, 1), outcome.stderr
    assert Busy.gets > 2
    tables = [pq.read_table(path).to_pylist() for path in out.rglob("*.parquet")]
    files = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
    assert "hunter2" not in str([outcome, missing, tables, files])
