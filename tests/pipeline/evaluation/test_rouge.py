import numpy as np
import pytest
from scipy import stats

from pipeline.evaluation.rouge import Rouge, gain


def test_english_is_stemmed_and_scored_by_f1():
    (points,) = Rouge(["The cats chased a mouse."], ["en"])(["The cat chases birds."])
    assert points == pytest.approx([100 * 6 / 9, 100 * 4 / 7, 100 * 6 / 9])


def test_lsum_does_not_mind_the_order_of_sentences():
    rouge = Rouge(["Prices rose in May. Wages fell again."], ["en"])
    assert rouge(["Wages fell again. Prices rose in May."])[0, 2] == 100


def test_every_script_is_scored_in_one_call():
    cases = [
        ("ru", "Цены выросли снова", "цены упали снова", 2 / 3),
        ("zh", "今天天气很好", "今天天气不错", 4 / 6),
        ("th", "กขคง", "กขจฉ", 2 / 4),
        ("de", "Größe zählt", "Grüße zählt", 1 / 2),
        ("en", "Цены выросли", "Цены упали", 1 / 2),
        ("en", "Prices rose", "", 0),
    ]
    languages, references, summaries, shares = zip(*cases, strict=True)
    assert Rouge(references, languages)(summaries)[:, 0] / 100 == pytest.approx(shares)


def test_the_interval_is_that_of_a_paired_t_test():
    ours, theirs = np.random.default_rng(0).random((2, 12, 3))
    expected = stats.ttest_rel(ours.mean(1), theirs.mean(1)).confidence_interval()
    assert gain(ours, theirs) == pytest.approx(((ours - theirs).mean(), *expected))
    assert gain(ours[:1], theirs[:1])[1:] == (None, None)
