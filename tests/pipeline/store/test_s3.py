import contextlib
import gzip
import http.client
import http.server
import itertools
import json
import threading

import fsspec
import pytest

from pipeline.store import Output
from pipeline.store.folder import open_folder
from pipeline.store.lock import locked

pytestmark = pytest.mark.service


@pytest.fixture
def source(bucket, corpus):
    (corpus.folder / "z.csv.gz").write_bytes(gzip.compress(b"id,text\nz,Packed words.\n"))
    fsspec.filesystem("s3").put(f"{corpus}/", f"{bucket}/in/", recursive=True)
    return f"{bucket}/in"


def test_nights_in_a_bucket_equal_nights_on_disk(gistmill, summaries, bucket, source, corpus, out):
    s3, url = fsspec.filesystem("s3"), f"{bucket}/out"
    assert summaries(source, url) == summaries(corpus, out)
    s3.put(str(corpus.write("b", edition=1)), f"{source}/b.csv")
    assert summaries(source, url, "--keep-runs", 1) == summaries(corpus, out)
    (run,) = Output(url).history()
    assert run.reused_rows == 16
    s3.invalidate_cache()
    named = json.loads(s3.cat_file(f"{url}/_latest.json"))["files"]
    assert [f"s3://{path}" for path in s3.glob(f"{url}/_runs/*/*.parquet")] == [
        f"{url}/{name}" for name in named
    ]
    assert gistmill("latest", url).stdout == f"{url}/_runs/{run.id}\n"


def test_a_model_in_a_bucket_is_used_until_it_changes(gistmill, summaries, bucket, corpus, out):
    model = f"{bucket}/model.npz"
    for edition in range(2):
        articles = corpus.write("_fit", rows=600, edition=edition)
        fitted = gistmill("fit", articles, "--reference-column", "text", "-o", model)
        articles.unlink()
        assert fitted.status == 0, fitted.stderr
        summaries(corpus, out, "--model", model)
        summaries(corpus, out, "--model", model)
    assert [run.reused_rows for run in Output(out).history()] == [20, 0, 20, 0]


def test_a_bucket_is_guarded_as_a_disk_is(gistmill, summaries, bucket, source):
    assert "did not write: in." in gistmill("run", source, "-o", bucket).stderr
    summaries(source, url := f"{bucket}/out")
    assert "--replace" in gistmill("run", f"{source}/a.csv", "-o", url).stderr
    with locked(open_folder(url), "20270101T020000Z-000001"):
        assert "Another run" in gistmill("run", source, "-o", url).stderr
    outcome = gistmill("run", source, "-o", "s3://no-such-bucket/out")
    assert outcome.status == 1
    assert "bucket does not exist" in outcome.stderr


def test_a_store_that_fails_now_and_then_is_retried(
    spawn, summaries, minio, bucket, source, corpus, out, monkeypatch
):
    requests = itertools.count(1)

    class Unreliable(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            number = next(requests)
            if number % 7 == 0:
                self.send_error(503)
                return
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", minio)) as upstream:
                upstream.request(self.command, self.path, body, dict(self.headers))
                reply = upstream.getresponse()
                content = reply.read()
            self.close_connection = True
            if number % 11:  # Otherwise the work is done, and its answer is lost.
                self.send_response_only(reply.status)
                for header in [*reply.getheaders(), ("Connection", "close")]:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Unreliable) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        with monkeypatch.context() as patch:
            patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{proxy.server_port}")
            job = spawn("-m", "pipeline", "run", source, "-o", f"{bucket}/out")
        assert job.wait() == 0
        proxy.shutdown()
    assert next(requests) > 50
    output = Output(f"{bucket}/out")
    assert output.dataset(output.latest()).to_table().to_pylist() == summaries(corpus, out)
