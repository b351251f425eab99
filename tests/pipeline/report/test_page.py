import functools
import html
import json
import os
import re
import subprocess
import threading
from collections import Counter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pipeline.report.facts import sample_of
from pipeline.store import Output


@pytest.fixture
def report(gistmill, out, tmp_path):
    """The words of each section of the page, by its id, and the whole page under "html"."""

    def make(*options):
        outcome = gistmill("report", out, "-o", tmp_path / "report.html", *options)
        assert outcome == (0, f"{tmp_path / 'report.html'}\n", "")
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        sections = re.findall(r'<section class="card" id="(\w+)">(.*?)</section>', page, re.DOTALL)
        return {id: words(body) for id, body in sections} | {"html": page, "all": words(page)}

    return make


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def test_the_page_accounts_for_a_night(corpus, summaries, report, out):
    summaries(corpus, out)
    first = Output(out).latest().id
    corpus.write("a", rows=3, edition=1)
    corpus.write_rows("e", [("b-0", "T", "Again."), ("new", "T", ""), ("a-3", "T", "Cut", "here.")])
    summaries(corpus, out, "--max-rejects=0.5")
    page = report()
    assert "Rows 20 1 with no text Rejects 1 4.8% of the records Duplicates 1" in page["all"]
    assert "Reused 75% 15 rows" in page["all"]
    assert f"{first} . New 1 Changed 4 Unchanged 14 Gone 1 Rejected 1" in page["change"]
    assert re.search(r"1 too many cells .*e\.csv , record 3 a-3,T,Cut,here\.", page["rejects"])
    assert "--max-rejects 0.5" in page["settings"]
    assert not re.search(r'<script|url\(|@import|(src|href)="(?!data:)', page["html"])
    assert "first run" in report("--run", first)["change"]


def test_it_says_why_runs_cannot_be_compared(corpus, summaries, report, out):
    (corpus.folder / "z.csv").write_text("text\nA row with no id.\n")
    summaries(corpus, out)
    summaries(corpus, out)
    assert "--id-column" in report()["change"]
    summaries(corpus, out, "--keep-runs=1")
    assert "pruned" in report()["change"]


def test_the_sample_matches_the_rows_and_survives_reuse(corpus, summaries, out):
    output = Output(out)
    rows = summaries(corpus, out, "--method=textrank", "--sentences=2", "--details")
    sample = sample_of(output.folder, output.latest())
    lengths = [len(row["summary"]) for row in rows]
    for bar in sample.lengths:
        assert bar.number == sum(bar.start < length <= bar.stop for length in lengths)
    assert sum(bar.number for bar in sample.lengths) == len(rows)
    chosen = {row["id"]: [each["text"] for each in row["sentences"]] for row in rows}
    assert len({article["id"] for article in sample.articles}) == 12
    for article in sample.articles:
        assert article["pieces"][1::2] == chosen[article["id"]]
        assert "".join(article["pieces"]) in (corpus.folder / f"{article['id'][0]}.csv").read_text()

    texts = dict(
        line.split(",News,")
        for f in corpus.folder.iterdir()
        for line in f.read_text().splitlines()[1:]
    )
    tenths = Counter(10 * texts[id].index(s) // len(texts[id]) for id in chosen for s in chosen[id])
    assert [bar.number for bar in sample.tenths] == [tenths[n] for n in range(10)]

    summaries(corpus, out, "--method=textrank", "--sentences=2", "--details", "--keep-runs=1")
    assert output.latest().reused_rows == len(rows)
    assert sample_of(output.folder, output.latest()) == sample


@pytest.mark.parametrize("option", ["--sentences=1", "--ratio=1"])
def test_only_a_part_of_a_huge_article_is_stored(summaries, out, tmp_path, option):
    text = " ".join(f"Phrase numéro {n} déjà écrite." for n in range(40_000))
    (tmp_path / "huge.csv").write_text(f"id,title,text\n1,T,{text}\n", encoding="utf-8")
    summaries(tmp_path / "huge.csv", out, "--method=lead", option)
    output = Output(out)
    (article,) = sample_of(output.folder, output.latest()).articles
    assert article["pieces"][1] == "Phrase numéro 0 déjà écrite."
    assert "[…]" in "".join(article["pieces"])
    assert len(json.dumps(article, ensure_ascii=False)) < 25_000


def test_the_page_is_never_written_into_the_output(corpus, summaries, gistmill, out, monkeypatch):
    summaries(corpus, out)
    monkeypatch.chdir(out)
    assert "outside it" in gistmill("report", out).stderr
    assert "is a folder" in gistmill("report", out, "-o", corpus).stderr
    monkeypatch.chdir(out.parent)
    assert gistmill("report", out).stdout == f"{out.parent / 'gistmill-report.html'}\n"


# The report has no script, so another page looks at it through a frame as wide as a phone.
INSPECTOR = """<iframe src="report.html" width="360" onload="
  const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
  all('details').forEach((each) => { each.open = true; });
  const texts = (query) => all(query).map((each) => each.innerText);
  document.body.textContent = JSON.stringify({
    ids: texts('.id'), titles: texts('.title'), snippets: texts('.snippet'),
    marks: texts('.text mark'), rejects: texts('pre'), made: all('script, img, u').length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
"></iframe>"""


@pytest.mark.service
def test_markup_stays_text_in_a_browser(corpus, summaries, report, need, out, tmp_path):
    markup = """"'></span><u>x</u><img src=leak><script>alert(1)</script> &amp; {{ 7 * 7 }}"""
    for file in corpus.folder.iterdir():
        file.unlink()
    written = f"<p>{html.escape(markup)}</p>"  # Cleaning turns this into the markup itself.
    corpus.write_rows(
        "<u>", [(markup, written, written), ("w" * 150, "T", "w" * 200), (markup,) * 4]
    )
    rows = summaries(corpus, out, "--max-rejects=1")
    assert all("<script>" in rows[0][name] for name in ("id", "title", "summary"))
    report()
    (tmp_path / "inspector.html").write_text(INSPECTOR)
    asked = set()

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.add(self.path)

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = (
            "headless dump-dom disable-gpu disable-quic no-first-run no-proxy-server disable-sync"
        )
        flags += " disable-background-networking disable-component-update"
        flags += " no-sandbox" if os.geteuid() == 0 else ""
        command = [need("chromium"), *(f"--{flag}" for flag in flags.split())]
        command += [f"--user-data-dir={tmp_path / 'profile'}"]
        command += [f"http://127.0.0.1:{server.server_port}/inspector.html"]
        try:
            dump = subprocess.check_output(command, text=True, timeout=120)
        finally:
            server.shutdown()
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dump, re.DOTALL)[1]))
    assert seen["ids"] == [row["id"] for row in rows]
    assert seen["titles"] == [row["title"] for row in rows]
    assert seen["snippets"] == [row["summary"] for row in rows]
    assert " ".join(seen["marks"]) == " ".join(seen["snippets"])
    assert "<script>alert(1)</script>" in seen["rejects"][0]
    assert (seen["made"], seen["overflow"]) == (0, 0)
    assert asked - {"/favicon.ico"} == {"/inspector.html", "/report.html"}
