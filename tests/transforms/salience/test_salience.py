import random
import re

import numpy as np
import pyarrow.parquet as pq
import pytest

from pipeline.evaluation.rouge import Rouge, gain
from transforms import Summarizer, summarize
from transforms.salience.model import load_model
from transforms.salience.network import predict, room_for, to_chances

TITLE = "Council closes the old river bridge for repairs"
BODY = [
    "The town council voted on Monday to close the old river bridge until next year.",
    "Engineers found deep cracks in two of its piers during an inspection.",
    "A free ferry will carry passengers across the river every twenty minutes.",
    "Shopkeepers on the north bank fear that trade will suffer over the winter.",
]


@pytest.mark.parametrize(
    "flawed",
    [
        "Photo: the old river bridge that the council voted to close.",
        "By Council Bridge Reporter, River Town.",
        "Good morning, and the council's river bridge is our subject.",
        "Subscribe to our newsletter for council news on the river bridge.",
        "© 2026 River Town Council Bridge News.",
        "The council said that the river bridge would clo… [+1234 chars]",
        "Home | Council | River bridge | Repairs and more.",
        "and the council closed the river bridge.",
        "River bridge closed.",
        f"{TITLE}.",
    ],
)
def test_flawed_sentences_are_left_out(flawed):
    text = "\n\n".join([flawed, *BODY])
    assert summarize(text, TITLE, chars=1000) == " ".join(BODY)
    assert summarize(flawed, TITLE)  # unless there is nothing else


@pytest.mark.parametrize("opener", ["However,", "He said", "But", "In addition,"])
def test_a_summary_does_not_open_on_a_leaning_word(opener):
    best = f"{opener} the council voted to close the old river bridge for repairs on Monday."
    text = " ".join(["Rain fell for most of a quiet week.", best, *BODY[1:]])
    for options in ({"sentences": 1}, {"sentences": 2}, {"chars": 160}, {"words": 30}):
        assert not summarize(text, TITLE, **options).startswith(opener)


def test_a_count_of_sentences_is_filled():
    for count in range(1, 5):
        (row,) = Summarizer(sentences=count, details=True)([" ".join(BODY)])
        assert len(row["sentences"]) == count


def test_the_title_steers_the_choice():
    text = " ".join(["Monday was a busy day in the town.", *BODY[1:]])
    assert summarize(text, "Shopkeepers fear for winter trade", sentences=1) == BODY[3]
    assert summarize(text, "Engineers find cracks in piers", sentences=1) == BODY[1]


def test_a_transcript_without_punctuation_is_not_all_fragments():
    text = "\n\n".join(sentence.lower().rstrip(".") for sentence in BODY)
    (row,) = Summarizer(sentences=3, details=True)([text])
    assert len(row["sentences"]) == 3


def test_the_network_equals_numpys():
    network = load_model(None).stem_network
    features = room_for(network, 300)
    expected = features[:, :300] = np.random.default_rng(0).random((len(features), 300))
    for layer in network:
        odds = layer[:, :-1] @ expected + layer[:, -1:]
        expected = odds.clip(0)
    found = predict(network, features)
    assert found == pytest.approx(odds[0], abs=1e-3)
    to_chances(found)
    assert found == pytest.approx(1 / (1 + np.exp(-odds[0])), abs=0.002)


def test_it_beats_lead_on_news_and_seldom_leans(shared):
    news = pq.read_table(shared / "dev" / "news.parquet").to_pydict()
    ours, lead = (Summarizer(method=m, sentences=3)(news["text"]) for m in ("salience", "lead"))
    rouge = Rouge(news["reference"], news["language"])
    assert gain(rouge(ours), rouge(lead)).low > 0
    leans = re.compile(r"\W*(He|She|It|They|But|However|And|This|That|These|Also)\b")
    pairs = zip(ours, lead, strict=True)
    assert np.mean([bool(leans.match(a)) and a[:30] != b[:30] for a, b in pairs]) <= 0.03


def test_a_threshold_alone_keeps_every_sentence_above_it():
    text = " ".join(f"Ferry number {n} crossed the river {n + 100} times." for n in range(60))
    assert summarize(text, threshold=0) == text


def test_flawed_openings_are_judged_the_same_alone_and_in_a_batch():
    rng = random.Random(0)
    texts = ['"' + " ".join(rng.sample(BODY, 4)) for _ in range(100)]
    for options in ({"sentences": 2}, {"chars": 160}):
        assert Summarizer(**options)(texts) == [summarize(text, **options) for text in texts]


def ferries(count):
    return [f"Ferry number {n} crossed the river {n + 1000} times." for n in range(count)]


@pytest.mark.parametrize(
    "clutter",
    [
        "Subscribe to our newsletter number {} for council news on the river bridge.",
        "Council bridge {}",
        "However, the council voted to close the old river bridge for {} days of repairs.",
    ],
)
def test_flawed_sentences_do_not_crowd_sound_ones_off_the_shortlist(clutter):
    sound = [f"Quiet rain fell on day {n} of a slow month." for n in range(100, 130)]
    text = "\n\n".join(["Menu", *map(clutter.format, range(60)), *sound])
    assert summarize(text, TITLE, chars=100).startswith("Quiet rain")


def test_repeats_do_not_crowd_others_off_the_shortlist():
    assert summarize(" ".join(BODY[:1] * 200 + BODY), TITLE, sentences=4) == " ".join(BODY)


@pytest.mark.parametrize(("budget", "count"), [({"sentences": 40}, 40), ({"ratio": 0.6}, 180)])
def test_the_shortlist_grows_with_the_budget(budget, count):
    (row,) = Summarizer(**budget, details=True)([" ".join(ferries(300))])
    assert len(row["sentences"]) == count


def test_only_the_shortlist_is_scored_unless_every_score_counts():
    def scored(**options):
        sentences = Summarizer(chars=100, **options).explain(" ".join(ferries(300))).sentences
        return sum(sentence.score > 0 for sentence in sentences)

    assert scored() < 60
    assert scored(threshold=1) == scored(boost=["ferry"]) == 300


def test_repeated_page_furniture_does_not_make_fragments_the_style():
    furniture = ["Harbour ferry timetable and fares", "Reply", "Like", "Report"]
    text = "\n\n".join(line for sentence in BODY for line in (sentence, *furniture))
    assert summarize(text, TITLE, chars=1000) == " ".join(BODY)


def test_a_repeated_notice_does_not_end_a_transcripts_style():
    lines = [sentence.lower().rstrip(".") for sentence in BODY]
    text = "\n\n".join(f"{line}\n\nA machine wrote these words down." for line in lines)
    assert all(line in summarize(text, TITLE, chars=1000) for line in lines)
