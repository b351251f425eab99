import json
from itertools import accumulate
from pathlib import Path

import pytest

from transforms import GistmillError, Summarizer, summarize

CASES = Path(__file__).with_name("first_sentences.jsonl").read_text(encoding="utf-8").splitlines()


def sentences(text, **options):
    explanation = Summarizer(method="lead", **options).explain(text, "Title")
    return [sentence.text for sentence in explanation.sentences]


@pytest.mark.parametrize("case", list(map(json.loads, CASES)), ids=lambda case: case["kind"])
def test_first_sentence(case):
    assert summarize(case["text"], method="lead", sentences=1) == case["first_sentence"]


@pytest.mark.parametrize(
    "marked",
    [
        "The U.S. Senate met at 9 a.m. on Monday. |It adjourned at 5 p.m. |The House did not.",
        "J. R. Hartley wrote it. |He lives in the U.K. |His son does not.",
        "Gen. Ames and Sen. Brook arrived on Jan. 5. |Nobody met them.",
        "See Fig. 3 and pp. 10-12 for the rest. |The answer was no. |Then it changed.",
        "We bought pens, ink, etc. |Prices were low.",
        "Version 2.4.1 is out. |Write to help@example.org. |It costs 3.50 euros.",
        '"Is it safe?" she asked. |"It is!" |They left.',
        "It was cold (about 3 °C). |(Nobody minded.) |Spring came late.",
        "The tower fell in 1902.[4] |It was rebuilt.",
        "Yahoo! said nothing... and then it did. |Why? |Nobody knows.",
        "1. Preheat the oven. |2. Add the flour.",
        "It ended in 2019.|The next began in Paris.|Crowds came.",
        'He said "stop."|Nobody did.',
        "We use ASP.NET and Node.js at Example.Com and System.Console.WriteLine daily.",
        "i got there late. |the shop was shut.",
        "The talks were cut sho… |[+1234 chars]",
        "Er kam am 12. Mai bzw. am Tag danach, d. h. zu spät. |Das kostete ca. 5 Mio. Euro.",
        "M. Dupont est arrivé av. Foch. |« Bonjour ! » a-t-il dit. |Il est reparti.",
        "El Sr. Ruiz vive en EE. UU. desde 2001. |¿Por qué? |¡Nadie lo sabe!",
        "В 1990 г. он жил на ул. Ленина, т. е. в центре. |Это стоило 5 млн. руб. в год.",
        "「行きます。」と彼は言った。|本当ですか？|はい。",
        "增长了3.5%。|他说：“很好。”|大家都同意！",
        "회의는 오늘 열렸다. |결과는 내일 나온다.",
        "هل وصل القطار؟ |نعم، وصل في الصباح. |غادر مساء.",
        "สภาเมืองอนุมัติงบประมาณใหม่เมื่อวันจันทร์ |การซ่อมสะพานจะเริ่มในเดือนมีนาคม",
        "Mae'r bont ar gau heddiw. |Bydd yn agor yfory.",
    ],
)
def test_boundaries(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Results\nThe pool is open. It is free.", ["Results", "The pool is open.", "It is free."]),
        ("Bring:\n- a towel\n- a lock\n2) coins", ["Bring:", "- a towel", "- a lock", "2) coins"]),
        ("The road is open\nThe pool is shut\nBuses run late", None),
        ("road open again\npool shut today\nbuses run late", None),
        ("Sales rose in the U.S.\nEurope was flat.", None),
        (
            "The council heard on Monday evening from the engineer, Mr.\n"
            "Quill, who had inspected the old bridge together with Anna\n"
            "Marlow in the spring.",
            [
                "The council heard on Monday evening from the engineer, Mr. Quill, who had "
                "inspected the old bridge together with Anna Marlow in the spring."
            ],
        ),
        (
            "市议会周一批准了新的预算，大桥将于三月开\n始维修。居民可以提出意见。",
            ["市议会周一批准了新的预算，大桥将于三月开始维修。", "居民可以提出意见。"],
        ),
    ],
)
def test_line_breaks(text, expected):
    for ending in ("\n", "\r\n", "\r"):
        assert sentences(text.replace("\n", ending)) == (expected or text.split("\n"))


@pytest.mark.parametrize("unit", ["the tide rose 10 000 times ", "河水上涨了很多", "น้ำขึ้นสูงมาก"])
def test_text_without_punctuation_comes_in_pieces(unit):
    pieces = sentences(unit * 100)
    assert "".join(pieces).replace(" ", "") == unit.replace(" ", "") * 100
    assert all(20 <= len(piece) <= 250 for piece in pieces)
    assert not any(piece.startswith(("000", "้", "ึ", "ู")) for piece in pieces)


def test_a_long_address_is_never_split():
    address = "https://example.org/" + "a.B/" * 400
    assert any(address in sentence for sentence in sentences(f"see {address} for more"))


# No more than 0.005 under sentencex.
@pytest.mark.parametrize(
    ("name", "least"),
    {
        "en_gum_dev": 0.972,
        "en_ewt_dev": 0.903,
        "de_pud": 0.962,
        "fr_pud": 0.976,
        "es_pud": 0.976,
        "ru_pud": 0.981,
        "zh_pud": 0.965,
        "ja_gsd": 0.957,
    }.items(),
)
def test_boundary_f1(shared, name, least):
    def boundaries(parts):
        return set(accumulate(len("".join(part.split())) for part in parts[:-1]))

    agreed = total = 0
    for line in (shared / "sentences" / f"{name}.jsonl").read_bytes().splitlines():
        document = json.loads(line)
        found, right = boundaries(sentences(document["text"])), boundaries(document["sentences"])
        agreed, total = agreed + 2 * len(found & right), total + len(found) + len(right)
    assert agreed / total >= least


def test_punkt_gives_nltks_sentences(nltk_data):
    from nltk import sent_tokenize

    paragraphs = [
        "Zoë met Dr. Quill at 5 p.m. Nobody else came.",
        "A heading",
        "It ended.Then not.",
    ]
    expected = [sentence for paragraph in paragraphs for sentence in sent_tokenize(paragraph)]
    assert sentences("\n\n".join(paragraphs), splitter="punkt") == expected


def test_punkt_without_its_data_says_how_to_get_it(monkeypatch):
    from transforms.text.punkt import punkt_for

    punkt_for.cache_clear()
    monkeypatch.setattr("nltk.data.path", [])
    with pytest.raises(GistmillError, match="gistmill download"):
        Summarizer(splitter="punkt")


def test_a_long_legal_sentence_stays_whole():
    text = "The tenant shall keep " + "the doors, the gates and the fences, " * 60 + "in repair."
    assert sentences(text) == [text]


def test_a_megabyte_of_short_thai_words_is_split():
    assert max(map(len, sentences("กา " * 150_000))) < 250


def test_only_so_many_sentences_are_considered():
    text = "".join(f"{number}\n\n" for number in range(500_010))
    assert summarize(text, method="lead", ratio=1).endswith(" 499999")
