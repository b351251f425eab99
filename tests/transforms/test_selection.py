import pytest

from transforms import register, summarize

TEXT = "Aa one. Bb two two two two two. Cc three. Dd four four."
SCORES = {"A": 1, "B": 3, "C": 2, "D": 4}


@pytest.fixture(scope="module", autouse=True)
def _by_initial():
    register("by_initial", lambda sentences: [SCORES[sentence[0]] for sentence in sentences])


@pytest.mark.parametrize(
    ("options", "initials"),
    [
        ({}, "ABCD"),
        ({"sentences": 2}, "BD"),
        ({"sentences": 3, "order": "score"}, "DBC"),
        ({"sentences": 2, "keep_first": True}, "AD"),
        ({"words": 5}, "CD"),  # B does not fit, and is passed over
        ({"chars": 23}, "CD"),
        ({"chars": 22}, "AD"),
        ({"chars": 13}, "D"),
        ({"sentences": 3, "words": 9}, "BD"),
        ({"ratio": 0.74}, "BD"),
        ({"ratio": 0.01}, "D"),
        ({"word_ratio": 0.4}, "CD"),
        ({"word_ratio": 0.01}, "D"),  # whole: a ratio never cuts
        ({"threshold": 1}, "BD"),
        ({"threshold": 1.2}, "D"),  # above, not at
        ({"threshold": 9}, "D"),
        ({"threshold": 9, "keep_first": True}, "AD"),
    ],
)
def test_budgets(options, initials):
    summary = summarize(TEXT, method="by_initial", **options)
    assert "".join(filter(str.isupper, summary)) == initials


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (TEXT, {"chars": 35}, "Aa one. Bb two two two two two."),
        (TEXT, {"chars": 20}, "Aa one."),  # an opening has no holes
        ("Rain. Rain. Sun. Snow.", {"sentences": 2}, "Rain. Sun."),
        ("The bridge is closed.", {"chars": 14}, "The bridge is…"),
        ("The bridge is closed.", {"chars": 13}, "The bridge…"),
        ("The bridge is closed.", {"words": 2}, "The bridge…"),
        ("The bridge is closed.", {"chars": 1}, "…"),
        ("Unpronounceable.", {"chars": 5}, "Unpr…"),
        ("🇫🇷🇩🇪🇮🇹", {"chars": 4}, "🇫🇷…"),
        ("大桥将于三月开始维修。", {"chars": 5}, "大桥将于…"),
        ("大桥将于三月开始维修。", {"words": 3}, "大桥将…"),
        ("大桥关闭。居民不满。", {"chars": 10}, "大桥关闭。居民不满。"),
        (
            "大桥今天已经关闭。 It is shut. 居民非常不满。",
            {},
            "大桥今天已经关闭。It is shut. 居民非常不满。",
        ),
    ],
)
def test_cutting_and_joining(text, options, expected):
    assert summarize(text, method="lead", **options) == expected


def test_ties_go_to_the_earlier_sentence():
    text = "Ferries cross rivers. Lanterns light orchards. Engineers mend bridges."
    assert summarize(text, method="tfidf", sentences=1) == "Ferries cross rivers."
