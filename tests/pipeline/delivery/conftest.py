import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import urllib.error
import urllib.request
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

NOBODY = 65534


def call(url, method="GET", body=None, kind="application/json"):
    """The status and the JSON of a reply."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body or None
    request = urllib.request.Request(url, data, {"Content-Type": kind}, method=method)
    try:
        reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return reply.status, json.load(reply)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, health, wait_for, **settings):
    def is_up():
        assert server.poll() is None, f"{command[0]} has ended"
        with suppress(OSError):
            return call(health)[0] == 200

    with subprocess.Popen(command, **settings) as server:
        try:
            wait_for(is_up, seconds=300)
            yield
        finally:
            server.kill()


@pytest.fixture(scope="package")
def opensearch(need, wait_for):
    """The URL of a real server."""
    program, port = Path(need("opensearch")).resolve(), free_port()
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        home = Path(name)  # It writes in its own folder, which its user must reach and own.
        for entry in program.parents[1].iterdir():
            if entry.name in ("bin", "config"):
                shutil.copytree(entry, home / entry.name)
            elif entry.name in ("agent", "lib", "modules"):
                (home / entry.name).symlink_to(entry)
        for folder in ("logs", "plugins"):
            (home / folder).mkdir()
        user = {}
        if os.geteuid() == 0:  # It refuses to run as root.
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (home, *home.glob("*"), *home.glob("config/*")):
                os.lchown(path, NOBODY, NOBODY)
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_TMPDIR": name,
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        if (java := program.parents[3] / "lib/jvm").is_dir():  # As conda-forge lays it out.
            environment["OPENSEARCH_JAVA_HOME"] = str(java)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        command = [home / "bin/opensearch", *(f"-E{key}={v}" for key, v in settings.items())]
        url = f"http://127.0.0.1:{port}"
        with serving(
            command, f"{url}/_cat/health?format=json", wait_for, env=environment, cwd=home, **user
        ):
            yield url


@pytest.fixture
def meilisearch(need, wait_for, tmp_path):
    """Calls a real server: meilisearch("/health")."""
    address = f"127.0.0.1:{free_port()}"
    command = [need("meilisearch"), "--no-analytics", "--http-addr", address]
    with serving(command, f"http://{address}/health", wait_for, cwd=tmp_path):
        yield lambda path, *more: call(f"http://{address}{path}", *more)[1]


class Model:
    """As much of OpenSearch as the tests use. They all run against the real one too."""

    def __init__(self):
        self.uuid, self.documents = None, {}

    def __call__(self, method, path, body):
        match method, path.partition("?")[0].split("/")[2:]:
            case "PUT" | "DELETE", []:
                self.uuid, self.documents = uuid.uuid4().hex if method == "PUT" else None, {}
            case _, ["_settings", _]:
                settings = {"settings": {"index": {"uuid": self.uuid}}}
                return 200, {"articles": settings} if self.uuid else {}
            case _, ["_mget"]:
                return 200, {
                    "docs": [{"found": i in self.documents} for i in json.loads(body)["ids"]]
                }
            case _, ["_search"]:
                hits = [{"_id": id, "_source": doc} for id, doc in self.documents.items()]
                return 200, {"hits": {"hits": hits}}
            case _, ["_bulk"]:
                lines = map(json.loads, body.splitlines())
                return 200, {"items": [self.apply(*action.popitem(), lines) for action in lines]}
        return 200, {}

    def apply(self, action, target, lines):
        id = target["_id"]
        if action == "delete":
            return {action: {"status": 404 if self.documents.pop(id, None) is None else 200}}
        change = next(lines)
        if id not in self.documents and not change.get("doc_as_upsert"):
            return {action: {"status": 404, "error": {"type": "document_missing_exception"}}}
        self.documents.setdefault(id, {}).update(change["doc"])
        return {action: {"status": 200}}


class Front(ThreadingHTTPServer):
    """What `sync` talks to. `meddle(body, forward)` gives the answer to each bulk request."""

    def __init__(self, backend):
        super().__init__(("127.0.0.1", 0), Handler)
        self.backend, self.index = backend, f"articles-{uuid.uuid4().hex}"
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.meddle, self.authorization, self.sent = None, None, []

    def ask(self, method, path="", body=b""):
        status, reply = self.backend(method, f"/{self.index}{path}", body)
        assert status == 200, reply
        return reply

    def documents(self):
        self.ask("POST", "/_refresh")
        hits = self.ask("GET", "/_search?size=10000")["hits"]["hits"]
        return {hit["_id"]: dict(hit["_source"]) for hit in hits}

    def put(self, documents):
        """As the index's owner would. None deletes."""
        lines = []
        for id, document in documents.items():
            lines += [{"update" if document else "delete": {"_id": id}}]
            lines += [{"doc": document, "doc_as_upsert": True}] if document else []
        self.ask("POST", "/_bulk", "".join(json.dumps(line) + "\n" for line in lines).encode())

    def fail_after(self, requests):
        allowed = iter(range(requests))
        self.meddle = lambda body, forward: (
            (503, {}) if next(allowed, None) is None else forward(body)
        )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        front, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        front.authorization = self.headers.get("Authorization")
        is_bulk = "/_bulk" in self.path

        def forward(body):
            for line in map(json.loads, body.splitlines() if is_bulk else ()):
                front.sent += [line[key]["_id"] for key in ("update", "delete") if key in line]
            return front.backend(self.command, self.path, body)

        answer = front.meddle(body, forward) if is_bulk and front.meddle else forward(body)
        if answer:  # Otherwise the connection is dropped.
            self.send_response(answer[0])
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer[1]).encode())

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(params=["model", pytest.param("real", marks=pytest.mark.service)])
def server(request, monkeypatch):
    monkeypatch.setattr("pipeline.delivery.opensearch.FIRST_PAUSE", 0.0001)
    for name in ("OPENSEARCH_USERNAME", "OPENSEARCH_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    url = request.getfixturevalue("opensearch") if request.param == "real" else None
    backend = (lambda method, path, body: call(url + path, method, body)) if url else Model()
    with Front(backend) as front:
        threading.Thread(target=front.serve_forever, args=[0.01], daemon=True).start()
        yield front
        front.shutdown()


@pytest.fixture
def sync(gistmill, server, out):
    """Sync, which must end with `status`. Afterwards server.sent has the ids that it sent."""

    def run(*options, status=0):
        server.sent = []
        outcome = gistmill("sync", out, "--url", server.url, "--index", server.index, *options)
        assert status in (None, outcome.status), outcome.stderr
        return outcome

    return run


@pytest.fixture
def night(summaries, corpus, out):
    """Run the job. Gives the documents that an index should then have, by id."""

    def run(*options):
        rows = summaries(corpus, out, "--method=lead", "--replace", "--max-rejects=1", *options)
        return {row.pop("id"): {k: v for k, v in row.items() if v is not None} for row in rows}

    return run


@pytest.fixture
def export(gistmill, out, tmp_path):
    """Export, and give the lines of the rows files and of the gone files, parsed."""

    def run(*options):
        outcome = gistmill("export", out, "-o", tmp_path / "export", *options)
        assert outcome.status == 0, outcome.stderr
        files = (sorted((tmp_path / "export").glob(f"{kind}-*")) for kind in ("rows", "gone"))
        return [
            [json.loads(line) for file in each for line in file.read_bytes().splitlines()]
            for each in files
        ]

    return run
