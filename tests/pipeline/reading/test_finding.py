import functools
import http.server
import os
import threading

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.reading import rejects
from transforms.errors import GistmillError

TABLE = "text\nOne\n"


def test_a_folder_in_order_without_what_is_not_input(read, write, tmp_path):
    for name in (
        "b.CSV",
        "a/新闻 [1].Tsv",
        ".a.csv",
        "_tmp/a.csv",
        "~$b.csv",
        "out/c.csv",
        "_SUCCESS",
    ):
        write(name, TABLE)
    write("empty.csv", "")
    write("notes.txt", "Not a table")
    write("manifest.json", "{}")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    result = read(tmp_path, tmp_path / "b.CSV", exclude=str(tmp_path / "out"))
    assert result.column("id") == ["a/新闻 [1].Tsv:1", "b.CSV:1"]
    names = ["manifest.json", "notes.txt", "empty.csv"]
    assert result.plan.skipped == [str(tmp_path / name) for name in names]


def test_links_are_followed_and_broken_ones_fail(read, write, tmp_path):
    write("elsewhere/a.csv", TABLE)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "link").symlink_to(tmp_path / "elsewhere")
    assert read(tmp_path / "in").column("id") == ["link/a.csv:1"]
    (tmp_path / "in" / "gone.csv").symlink_to(tmp_path / "gone")
    with pytest.raises(GistmillError, match=r"gone\.csv"):
        read(tmp_path / "in")


@pytest.fixture(params=["disk", "memory"])
def root(request, tmp_path):
    url = f"memory://{tmp_path.name}" if request.param == "memory" else str(tmp_path)
    fs, path = fsspec.core.url_to_fs(url)
    for name in (
        "a.csv",
        "a[1].csv",
        "d1/b.csv",
        "d2/c.csv",
        "d2/_x.csv",
        "out/e.csv",
        "x [y]/f.csv",
    ):
        fs.makedirs(os.path.dirname(f"{path}/{name}"), exist_ok=True)  # noqa: PTH120
        fs.pipe_file(f"{path}/{name}", TABLE.encode())
    yield url
    fs.rm(path, recursive=True)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("", ["a.csv", "a[1].csv", "d1/b.csv", "d2/c.csv", "x [y]/f.csv"]),
        ("**/*.csv", ["a.csv", "a[1].csv", "d1/b.csv", "d2/c.csv", "x [y]/f.csv"]),
        ("**", ["a.csv", "a[1].csv", "d1/b.csv", "d2/c.csv", "x [y]/f.csv"]),
        ("*.csv", ["a.csv", "a[1].csv"]),
        ("a[1].csv", ["a[1].csv"]),
        ("d?", ["d1/b.csv", "d2/c.csv"]),
        ("d2/_*.csv", ["_x.csv"]),
        ("x [y]/*.csv", ["f.csv"]),
    ],
)
def test_globs(read, root, pattern, names):
    result = read(f"{root}/{pattern}", exclude=f"{root}/out")
    assert result.column("id") == [f"{name}:1" for name in names]


@pytest.mark.parametrize("codec", ["gz", "bz2", "zst"])
def test_compressed_files_joined_and_truncated(read, write, tmp_path, codec):
    def packed(text):
        with pa.output_stream(tmp_path / f"part.{codec}") as stream:
            stream.write(text.encode())
        return (tmp_path / f"part.{codec}").read_bytes()

    data = packed("text\nOne\n") + packed("".join(f"{n}\n" for n in range(500)))
    assert len(read(write(f"a.csv.{codec.upper()}", data), unit_bytes=500).articles) == 501
    for cut in data[:-3], data[:-100], data[:5], b"":
        with pytest.raises(GistmillError, match=rf"(?s)b\.csv\.{codec}.*truncated"):
            read(write(f"b.csv.{codec}", cut))


def test_a_folder_of_documents(read, write, tmp_path):
    write("a.txt", "\ufeffFirst.")
    write("b/c.HTML", "<p>Second.</p>")
    write("d.txt", b"caf\xe9")
    write("e.txt", "")
    result = read(tmp_path)
    assert result.articles == [
        {"id": "a.txt", "text": "First."},
        {"id": "b/c.HTML", "text": "<p>Second.</p>"},
        {"id": "e.txt", "text": ""},
    ]
    assert result.reasons == [(1, rejects.UNDECODABLE)]
    assert not result.plan.positional_ids
    assert read(tmp_path / "d.txt", encoding="latin-1").column("text") == ["café"]


def test_a_table_under_another_ending(read, write):
    for name in "a.txt", "a.dat":
        path = write(name, "id\ttext\n1\ta\n")
        assert read(path, delimiter="tab").articles == [{"id": "1", "text": "a"}]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing.csv", "does not exist"),
        ("*.parquet", "has no files to read"),
        ("sheets", r"only others such as .*a\.xlsx"),
        ("sheets/a.xlsx", "not a kind of file that can be read"),
        ("pipe.csv", "is a pipe"),
        ("delta", "Delta Lake"),
        ("nowhere://a.csv", "nowhere"),
    ],
)
def test_what_cannot_be_found_is_explained(read, write, tmp_path, name, message):
    write("sheets/a.xlsx", "PK")
    write("delta/_delta_log/0.json", "{}")
    write("delta/a.csv", TABLE)
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(GistmillError, match=message):
        read(name if "://" in name else tmp_path / name)


@pytest.fixture
def served(tmp_path):
    """A server that ignores ranges, as many do."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://me:hunter2@127.0.0.1:{server.server_port}"
        server.shutdown()


def test_urls_are_read_and_their_credentials_not_kept(read, write, tmp_path, served):
    texts = [f"Text {n}" for n in range(300)]
    write("a.csv", "text\n" + "\n".join(texts) + "\nx,y\n")
    pq.write_table(pa.table({"text": texts}), tmp_path / "b.parquet")
    urls = [f"{served}/{name}?token=hunter2" for name in ("a.csv", "b.parquet")]
    result = read(*urls, work=tmp_path / "work", unit_bytes=500)
    assert result.column("text") == texts * 2
    assert (result.articles[0]["id"], result.reasons) == (
        "a.csv:1",
        [(301, rejects.TOO_MANY_CELLS)],
    )
    stored = (tmp_path / "work" / "catalog.json").read_text()
    with pytest.raises(GistmillError) as error:
        read(f"{served}/missing.csv?token=hunter2")
    assert "hunter2" not in f"{result.articles} {result.rejects} {stored} {error.value}"
