import base64
import json
import socket
import ssl
import subprocess

import pytest

only_the_model = pytest.mark.parametrize("server", ["model"], indirect=True)


def refusing(status, is_refused):
    """Answer HTTP 200, with an error on the items whose ids pass a test."""

    def meddle(body, forward):
        lines = body.splitlines(keepends=True)
        items = []
        for action, change in zip(lines[::2], lines[1::2], strict=True):
            if is_refused(json.loads(action)["update"]["_id"]):
                error = {"type": "some_exception", "reason": "no \x1b[31mroom"}
                items.append({"update": {"status": status, "error": error}})
            else:
                items += forward(action + change)[1]["items"]
        return 200, {"items": items}

    return meddle


@only_the_model
def test_passing_errors_are_retried_after_growing_pauses(night, server, sync, monkeypatch):
    rows, pauses = night(), []
    monkeypatch.setattr("pipeline.delivery.opensearch.time.sleep", pauses.append)
    answers = [(429, {}), (500, {}), None, (503, {})]
    server.meddle = lambda body, forward: answers.pop() if answers else forward(body)
    sync()
    assert server.documents() == rows
    assert len(pauses) == 4
    assert pauses == sorted(pauses)


@only_the_model
@pytest.mark.parametrize("status", [409, 429, 503])
def test_only_the_items_that_met_a_busy_server_go_again(night, server, sync, status):
    rows, busy = night(), ["a-1", "a-3", "a-3", "c-4"]
    server.meddle = refusing(status, lambda id: id in busy and not busy.remove(id))
    sync()
    assert (sorted(server.sent), server.documents()) == (sorted(rows), rows)


@only_the_model
@pytest.mark.parametrize("status", [400, 429])
def test_failed_items_are_named_and_sent_next_time(night, server, sync, status):
    rows = night()
    server.meddle = refusing(status, lambda id: id == "b-2")
    outcome = sync(status=1)
    assert json.loads(outcome.stdout)["id"] == "b-2"
    assert "19 sent, 1 failed" in outcome.stderr
    assert "\x1b" not in outcome.stdout + outcome.stderr
    server.meddle = None
    sync()
    assert (server.sent, server.documents()) == (["b-2"], rows)


@only_the_model
def test_a_server_that_takes_nothing_is_given_up(night, server, sync):
    night()
    server.meddle = refusing(429, lambda _: True)
    assert "keeps turning documents away" in sync(status=1).stderr


@only_the_model
def test_requests_shrink_to_what_the_server_takes(night, server, sync):
    rows = night()
    server.meddle = lambda body, forward: (413, {}) if len(body) > 800 else forward(body)
    sync()
    assert server.documents() == rows


@only_the_model
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, {"items": []}), "does not answer as OpenSearch does"),
        ((200, "Welcome"), "does not answer as OpenSearch does"),
        ((401, {}), "OPENSEARCH_PASSWORD"),
        ((413, {}), "larger than the server takes"),
    ],
)
def test_no_other_reply_counts_as_delivery(night, server, sync, answer, message):
    rows = night()
    server.meddle = lambda *_: answer
    assert message in sync(status=1).stderr
    server.meddle = None
    sync()
    assert server.documents() == rows


@only_the_model
def test_credentials_come_from_the_environment_and_stay_there(
    night, server, sync, out, monkeypatch
):
    night()
    monkeypatch.setenv("OPENSEARCH_USERNAME", "nightly")
    assert "Set both" in sync(status=2).stderr
    monkeypatch.setenv("OPENSEARCH_PASSWORD", "hunter2€")
    outcome = sync()
    assert base64.b64decode(server.authorization.split()[1]).decode() == "nightly:hunter2€"
    stored = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert b"hunter2" not in stored + outcome.stderr.encode()


@only_the_model
def test_certificates_are_verified(night, server, sync, need, tmp_path):
    rows, key, certificate = night(), tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [need("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context, accept = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), server.get_request
    context.load_cert_chain(certificate, key)
    server.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), None)
    server.url = server.url.replace("http", "https")
    assert "cannot be verified" in sync(status=1).stderr
    assert "Cannot read certificates" in sync("--ca-certs", key, status=2).stderr
    sync("--ca-certs", certificate)
    assert server.documents() == rows


def test_wrong_targets_are_explained(night, gistmill, out):
    night()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for url, index, status, message in [
            (f"http://{address}", "a", 1, "cannot be reached"),
            (f"http://me:hunter2@{address}", "a", 2, "may not hold credentials"),
            (address, "a", 2, "an address such as"),
            (f"http://{address}", "a*", 2, "one index or alias"),
            (f"http://{address}", "_all", 2, "one index or alias"),
        ]:
            outcome = gistmill("sync", out, "--url", url, "--index", index, "--attempts=1")
            assert (outcome.status, message in outcome.stderr) == (status, True), outcome.stderr
            assert "hunter2" not in outcome.stderr


@pytest.mark.service
@pytest.mark.parametrize("server", ["real"], indirect=True)
def test_a_real_refusal_and_an_alias_that_moves(corpus, night, server, sync):
    corpus.write_rows("e", [("x", "7", "A title that is a number.")])
    rows, alias = night(), f"alias-{server.index}"
    strict = {"mappings": {"properties": {"title": {"type": "long"}}}, "aliases": {alias: {}}}
    server.ask("PUT", body=strict)
    assert "mapper_parsing_exception" in sync("--index", alias, status=1).stderr
    assert list(server.documents()) == ["x"]
    server.ask("DELETE", f"/_alias/{alias}")
    server.index += "-new"
    server.ask("PUT", body={"aliases": {alias: {}}})
    assert "rebuilt" in sync("--index", alias).stderr
    assert server.documents() == rows
