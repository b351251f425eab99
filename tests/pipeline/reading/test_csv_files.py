import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.reading import rejects, slicing
from transforms.errors import GistmillError, UsageError

ARTICLES = [
    {"id": "007", "title": "NA", "text": 'He said "no, thanks".\nCafé.'},
    {"id": "1e5", "title": None, "text": "Two; or | three"},
]
CLEAN = 'id,title,text\n007,NA,"He said ""no, thanks"".\nCafé."\n1e5,,"Two; or | three"\n'
FIRST, SECOND = '007,NA,"He said ""no, thanks"".\nCafé."', '1e5,,"Two; or | three"'
BODY = f"{FIRST}\n{SECOND}\n"

SAVED_AS = {
    "clean": CLEAN,
    "mark": "\ufeff" + CLEAN,
    "mark and quotes": '\ufeff"id","title","text"\n' + BODY,
    "crlf": f"id,title,text\r\n{FIRST}\r\n{SECOND}\r\n",
    "cr": f"id,title,text\r{FIRST}\r{SECOND}\r",
    "no last line end": CLEAN[:-1],
    "sep line": "sep=,\r\n" + CLEAN,
    "title rows": 'Our export\n\n"Made on","1 May"\n,,\n' + CLEAN,
    "title that names a column": "Article,,\n" + CLEAN,
    "title with a quote": 'The 6" report\n' + CLEAN,
    "blank rows": f'\nid,title,text\n\n{FIRST}\n   \n,,\n"","",""\n{SECOND}\n,,\n\n',
    "trailing separators": f"id,title,text,\n{FIRST},\n{SECOND},\n",
    "trailing separators on rows alone": f"id,title,text\n{FIRST},,\n{SECOND},\n",
    "index column": f",id,title,text\n0,{FIRST}\n1,{SECOND}\n",
    "other names": "Doc ID , HEADLINE,Post Content\n" + BODY,
    "name on two lines": f'"Row\nnumber",id,title,text\n0,{FIRST}\n1,{SECOND}\n',
    "spaces after separators": (
        'title, id, text\nNA, 007, "He said ""no, thanks"".\nCafé."\n, 1e5, Two; or | three\n'
    ),
    "joined files": f"id,title,text\n{FIRST}\n\ufeffid,title,text\n{SECOND}\n",
}


@pytest.mark.parametrize("kind", SAVED_AS)
def test_a_file_as_people_save_it(read, write, kind):
    result = read(write("a.csv", SAVED_AS[kind]))
    assert (result.articles, result.rejects) == (ARTICLES, [])


cells = st.text(st.sampled_from([*"ab é漢😀,;\t|\"'\r\n\\"]), max_size=30)


@given(
    rows=st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=30),
    delimiter=st.sampled_from(",;\t|"),
    quote=st.sampled_from("\"'"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    packed=st.booleans(),
    unit_bytes=st.integers(8, 400),
    look_back=st.integers(1, 200),
)
def test_random_tables_come_back_across_block_edges(
    read,
    tmp_path_factory,
    rows,
    delimiter,
    quote,
    quoting,
    line_end,
    encoding,
    packed,
    unit_bytes,
    look_back,
):
    lines = []
    for row in [
        ("text", "extra", "id", "note"),
        *((a, b, n, c) for n, (a, b, c) in enumerate(rows)),
    ]:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, quotechar=quote, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + line_end)
    data = "".join(lines).encode(encoding)
    path = tmp_path_factory.mktemp("table") / ("a.csv.gz" if packed else "a.csv")
    path.write_bytes(gzip.compress(data) if packed else data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slicing, "_LOOK_BACK_BYTES", look_back)
        options = {"quote_char": quote, "encoding": encoding, "keep_columns": "note"}
        result = read(path, unit_bytes=unit_bytes, **options)
    assert result.articles == [
        {"id": str(n), "text": text, "note": note} for n, (text, _, note) in enumerate(rows)
    ]


def test_csv_and_parquet_give_the_same_articles(read, write, tmp_path):
    table = pa.Table.from_pylist([ARTICLES[0], ARTICLES[1] | {"title": ""}])
    pq.write_table(table, tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet").articles == read(write("a.csv", CLEAN)).articles


def test_positions_count_records_across_pieces(read, write):
    result = read(write("a.csv", "text\n" + '"One\ntwo"\n\n""\n' * 50), unit_bytes=64)
    assert len(result.plan.units) > 5 and result.plan.positional_ids
    assert result.column("id") == [f"a.csv:{n}" for n in range(1, 101)]
    assert "title" not in result.articles[0]


def test_bad_rows_are_kept_with_their_place(read, write):
    lines = [
        b"id,text,tag",
        b"1,a,b,c",
        b"2,caf\xe9,x",
        b" ,no id,x",
        b'4,"a" b,x',
        b"```",
        b"6,short",
    ]
    path = write("a.csv", b"\n".join([*lines, b"7,fine,caf\xe9\n"]))
    result = read(path)
    assert result.articles == [{"id": "6", "text": "short"}, {"id": "7", "text": "fine"}]
    assert [tuple(reject.values()) for reject in result.rejects] == [
        (str(path), 1, "1", rejects.TOO_MANY_CELLS, "1,a,b,c"),
        (str(path), 2, "2", rejects.UNDECODABLE, "2,caf\\xe9,x"),
        (str(path), 3, None, rejects.EMPTY_ID, " ,no id,x"),
        (str(path), 4, "4", rejects.STRAY_QUOTE, '4,"a" b,x'),
        (str(path), 5, "```", rejects.ONE_CELL, "```"),
    ]


def test_a_bare_delimiter_is_noticed_among_trailing_ones(read, write):
    result = read(write("a.csv", "id,text,\n1,Yes, he said,\n2,Fine,\n"))
    assert result.reasons == [(1, rejects.TOO_MANY_CELLS)]


def test_huge_cells(read, write):
    fits, too_long = "a,\n" * 3_000_000, "b" * (rejects.MAX_TEXT_BYTES + 1)
    result = read(write("a.csv", f'id,text\n1,"{fits}"\n2,{too_long}\n3,c\n'))
    assert result.column("text") == [fits, "c"]
    assert result.reasons == [(2, rejects.TOO_LONG)]


def test_quotes_in_tsv_that_has_no_quoting_stay_text(read, write):
    texts = ['"Hello," he said.', '"One" and "two"', 'A 6" nail', '"Odd" 6" nail']
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert read(write("a.tsv", content)).column("text") == texts
    path = write("b.tsv", 'id\ttext\n1\t"Open\n2\t"Whole"\n')
    assert read(path, quote_char="none").column("text") == ['"Open', '"Whole"']


@pytest.mark.parametrize("unit_bytes", [16, 1 << 20])
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
@pytest.mark.parametrize("rest", ["", "\n4,plain\n" * 20, '\n4,"quoted"\n' * 20, ',"x"\n'])
def test_a_quote_that_never_closes_fails_with_its_place(read, write, unit_bytes, name, rest):
    data = f'id,text\n1,"a\nb"\n2,fine\n3,"open{rest}'.encode()
    path = write(name, gzip.compress(data) if name.endswith("gz") else data)
    with pytest.raises(GistmillError, match=f"{name}: record 3, on line 5, has a quote that never"):
        read(path, unit_bytes=unit_bytes)


def test_an_open_quote_is_given_up_at_the_longest_record(read, write, monkeypatch):
    monkeypatch.setattr(slicing, "MAX_RECORD_BYTES", 100)
    path = write("a.csv", 'id,text\n1,"open\n' + "2,plain\n" * 100 + '3,a 6"\n')
    with pytest.raises(GistmillError, match="record 1, on line 2, has a quote"):
        read(path, unit_bytes=32)


def test_a_row_cut_short_fails(read, write):
    with pytest.raises(GistmillError, match=r"record 2, on line 3, .* truncated"):
        read(write("a.csv", "id,title,text\n1,a,b\n2,Tit"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-32"])
def test_a_given_encoding(read, write, encoding):
    assert read(write("a.csv", CLEAN.encode(encoding)), encoding=encoding).articles == ARTICLES


def test_bytes_that_the_given_encoding_lacks_reject_one_row(read, write):
    result = read(write("a.csv", b"id,text\n1,\x81\n2,\xe9\n"), encoding="cp1252")
    assert (result.column("text"), result.reasons) == (["é"], [(1, rejects.UNDECODABLE)])


def test_no_header(read, write):
    path = write("a.csv", "7;One, two\n8;Three\n")
    articles = read(path, no_header=True, id_column="1", text_column="2").articles
    assert articles == [{"id": "7", "text": "One, two"}, {"id": "8", "text": "Three"}]


@pytest.mark.parametrize(
    ("content", "options"),
    [("id~text\n1~a,b\n", {"delimiter": "~"}), ("sep=~\nid~text\n1~a,b\n", {})],
)
def test_another_delimiter(read, write, content, options):
    assert read(write("a.csv", content), **options).articles == [{"id": "1", "text": "a,b"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("url;story\nx;y\n", "Its columns are: url, story.\n.*--text-column.\n.*--delimiter"),
        ("key,type,story\n1,article,y\n2,article,z\n", "Its columns are: key, type, story"),
        ('key,story\n1,"Below:\nText\nmore"\n', "Its columns are: key, story"),
        ("id,text,Text\n1,a,b\n", "2 columns named text"),
        ("id,text\n1,a\n".encode("utf-16"), "--encoding"),
        ('"id,text\n1,a\n', "quote"),
        ("id,text\n", "no records in .*a.csv"),
        ("", "no records in .*a.csv"),
    ],
)
def test_what_cannot_be_read_is_explained(read, write, content, message):
    with pytest.raises(GistmillError, match=message):
        read(write("a.csv", content))


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"delimiter": "||"},
        {"quote_char": "«"},
        {"delimiter": '"'},
    ],
)
def test_wrong_options(read, options):
    with pytest.raises(UsageError):
        read("a.csv", **options)


@pytest.mark.parametrize(
    ("name", "delimiter", "column", "count"),
    [
        ("bbc_scrape_multiline", ",", "text", 506),
        ("nepal_news_crlf", ",", "Article", 180),
        ("newsapi_truncated", ",", "content", 100),
        ("noticias_es_semicolon", ";", "texto", 40),
    ],
)
def test_real_exports(read, shared, name, delimiter, column, count):
    path = shared / "files" / f"{name}.csv"
    result = read(path, unit_bytes=50_000, text_column="texto" if column == "texto" else None)
    with path.open(newline="", encoding="utf-8") as file:
        expected = [row[column] for row in csv.DictReader(file, delimiter=delimiter)]
    assert len(expected) == count
    assert result.column("text") == expected


def test_csv_spectrum(read, write, shared):
    paths = sorted((shared / "files" / "csv-spectrum" / "csvs").iterdir())
    assert paths
    for path in paths:
        expected = json.loads((path.parents[1] / "json" / f"{path.stem}.json").read_bytes())
        names = list(expected[0])
        if "crlf" in path.stem:  # Git may have stripped the carriage returns from this copy.
            path = write(path.name, b"\r\n".join(path.read_bytes().splitlines()))
        articles = read(path, text_column=names[0], keep_columns=names).articles
        assert [{name: row[name] for name in names} for row in articles] == expected, path.name
