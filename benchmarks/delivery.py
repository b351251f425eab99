"""What export, sync and report cost beside the job, on whole articles and on many short rows.

    python benchmarks/delivery.py CORPUS.parquet [--millions 10]

CORPUS needs a `text` column. Each case runs in a fresh process, with start-up left out.
Sync talks to a stand-in that accepts everything, so its time is that of the client alone.
"""

import argparse
import json
import multiprocessing
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from nightly import Bench, Cost, timed


class Accepting(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply: object = {"rows": {"settings": {"index": {"uuid": "always"}}}}
        if "_bulk" in self.path:
            reply = {"items": [{"update": {"status": 200}}] * (body.count(b"\n") // 2)}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET

    def log_message(self, *_: object) -> None:
        pass


def deliver(bench: Bench, label: str, name: str, command: str, *options: str) -> Cost:
    target = [] if command == "sync" else ["-o", bench.scratch / command]
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        for folder in ("tiny", name):
            out = bench.scratch / f"{folder}-out"
            cost = process.submit(timed, command, out, *target, *options).result()
    print(f"{label:36} {cost}", flush=True)
    return cost


def whole_corpus(bench: Bench, label: str, name: str) -> None:
    job = bench.measure(label, name)
    for options in (["--format=opensearch"], ["--format=jsonl", "--safe-ids"]):
        export = deliver(bench, " ".join(options), name, "export", *options)
        print(f"  export runs at {job.wall / export.wall:.1f} times the job's rate")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--millions", type=int, default=10)
    args = parser.parse_args()
    texts = pq.read_table(args.corpus)["text"].cast(pa.string()).combine_chunks()
    since = ["--format=opensearch", "--since=previous"]
    server = HTTPServer(("127.0.0.1", 0), Accepting)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    index = [f"--url=http://127.0.0.1:{server.server_port}", "--index=rows"]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(texts, Path(scratch), ["--method=lead"])  # The job at its fastest.
        bench.write("articles", range(4), 25_000)
        whole_corpus(bench, "job, 100,000 articles", "articles")

        bench.write("rows", range(10 * args.millions), 100_000, short=True)
        whole_corpus(bench, f"job, {args.millions} million short rows", "rows")
        deliver(bench, "sync", "rows", "sync", *index)
        # A file with fewer rows has ids of another: some repeat, and its own are gone.
        bench.write("rows", range(5, 6), 50_000, short=True)
        bench.measure("job, 1 file changed", "rows")
        deliver(bench, "export --since", "rows", "export", *since)
        deliver(bench, "sync", "rows", "sync", *index)
        deliver(bench, "report", "rows", "report")
        bench.measure("job, every shard changed", "rows", "--chars=150")
        deliver(bench, "export --since", "rows", "export", *since)
        deliver(bench, "sync", "rows", "sync", *index)


if __name__ == "__main__":
    main()
