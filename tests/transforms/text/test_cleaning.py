import pytest

from transforms import Summarizer

LEAD = Summarizer(method="lead", ratio=1)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<P CLASS=a>One</P><DIV>Two<BR>Three</DIV>", ["One", "Two", "Three"]),
        (
            "<ul><li>Tea<li>Milk</ul><table><tr><td>1</td><td>2</td></table>",
            ["Tea", "Milk", "1", "2"],
        ),
        ("<style>p{}</style><!-- <p>No.</p> --><nav>Home</nav><p>Yes.</p>", ["Yes."]),
        ("<html><head><title>Page</title></head><body>Text.</body></html>", ["Text."]),
        ("<p>We met\n   Anna <i>Quill</i>\n\n today.</p>", ["We met Anna Quill today."]),
        ("<b>Old</b> news\n\nNew news", ["Old news", "New news"]),
        ('<p title="a > b. C">Un<wbr>bro<span>ken</span></p>', ["Unbroken"]),
        ("<p>If x<y and z>3, AT&T wins.</p>", ["If x<y and z>3, AT&T wins."]),
        ("<p>Write to <help@example.org> now.</p>", ["Write to <help@example.org> now."]),
        ("<story><line>Own tags go.</line></story>", ["Own tags go."]),
        ('A tag is cut short. <a href="https://exa', ["A tag is cut short."]),
        ("Fish &amp; chips &#8211; &lt;b&gt;hot&nbsp;now", ["Fish & chips – <b>hot now"]),
        ("If a<b and c>d, use List<T> at AT&T.", ["If a<b and c>d, use List<T> at AT&T."]),
        ("<!-- opens a comment.", ["<!-- opens a comment."]),
        ("Q&amp;A: the <script> tag. More.", ["Q&A: the <script> tag.", "More."]),
        ("See /a?b=1&copy=2 for it.", ["See /a?b=1&copy=2 for it."]),
        ("\ufeffhy\xadphen\x00and \x1b[1;32mgreen\x1b[0m \u2003 ink", ["hyphen and green ink"]),
        ("<div>" * 50_000 + "Deep.", ["Deep."]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_cleaning(source, expected):
    assert [sentence.text for sentence in LEAD.explain(source, "Title").sentences] == expected


@pytest.mark.parametrize(
    "text", [None, "", " \n\t", "\u200b\u200e\ufeff", "<p> </p><script>a</script>"]
)
def test_text_with_nothing_visible_has_an_empty_summary(text):
    assert LEAD([text]) == [""]


def test_titles_are_cleaned_too():
    assert LEAD.explain("Text.", " <b>Fish</b> &amp;\n\nchips ").title == "Fish & chips"


BODY = "The council voted on Monday to close the old bridge. Repairs start in March."


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (f"Bridge to close\n\n{BODY}", "Bridge to close"),
        (f"Bridge to close\n{BODY}", "Bridge to close"),
        (f"Is the bridge safe?\n\n{BODY}", "Is the bridge safe?"),
        (f"<h1>Bridge to close</h1><p>{BODY}</p>", "Bridge to close"),
        (f"<title>Bridge to close</title><p>{BODY}</p>", "Bridge to close"),
    ],
)
def test_a_headline_becomes_the_title(text, title):
    explanation = LEAD.explain(text)
    assert (explanation.title, explanation.summary) == (title, BODY)


@pytest.mark.parametrize("first", ["The bridge is shut.\n\n", "Dear all,\n\n", "- an item\n", ""])
def test_other_first_lines_stay_in_the_text(first):
    explanation = LEAD.explain(first + BODY)
    assert (explanation.title, explanation.summary) == (None, " ".join((first + BODY).split()))
