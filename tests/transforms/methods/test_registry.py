"""Naming a method, and registering a scorer of one's own."""

import pickle
import subprocess
import sys
import threading
from functools import partial
from importlib import import_module

import pytest

from transforms import GistmillError, Summarizer, UsageError, register, summarize

TEXT = "Short one. This is the longest of them all. A middling one."
LONGEST = "This is the longest of them all."
MODULE = """
def size(sentence):
    return len(sentence)

def longest(sentences):
    return [size(sentence) for sentence in sentences]
"""


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("texrank", "no method 'texrank'. The methods are: .*textrank"),
        ("textrank:dampng=0.5", "Did you mean damping"),
        ("textrank:damping=1", "damping must be a number below 1"),
        ("textrank:similarity=jaccard", "one of cosine, overlap, levenshtein"),
        ("lead:weight=-1", "weight must be a number of at least 0"),
        ("luhn:stop_words=klingon", "stop_words must be"),
    ],
)
def test_a_wrong_method_is_explained(method, message):
    with pytest.raises(UsageError, match=message):
        Summarizer(method=method)


def test_a_function_is_a_method_that_blends_and_boosts():
    register("mine", lambda sentences: map(len, sentences))
    assert Summarizer(method="mine", sentences=1)([TEXT, "", None]) == [LONGEST, "", ""]
    assert summarize(TEXT, method=["mine", "lead:weight=9"], sentences=1) == "Short one."
    assert summarize(TEXT, method="mine", sentences=1, boost="middling") == "A middling one."


def test_a_scorer_can_be_replaced_and_its_results_are_never_reused():
    register("mine", lambda sentences: [len(s) for s in sentences])
    assert summarize(TEXT, method="mine", sentences=1) == LONGEST
    register("mine", lambda sentences: [-len(s) for s in sentences])
    assert summarize(TEXT, method="mine", sentences=1) == "Short one."
    assert Summarizer(method="mine").fingerprint != Summarizer(method="mine").fingerprint


def test_a_scorer_reaches_a_process_that_lacks_its_module(tmp_path, monkeypatch):
    (tmp_path / "loose_scorers.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    longest = import_module("loose_scorers").longest
    register("mine", longest)
    register("partly", partial(longest))
    sent = pickle.dumps(Summarizer(method=["mine", "partly"], sentences=1))
    worker = f"import pickle, sys; print(*pickle.load(sys.stdin.buffer)([{TEXT!r}]))"
    printed = subprocess.check_output([sys.executable, "-c", worker], input=sent)
    assert printed.decode().strip() == LONGEST


def test_a_scorer_that_cannot_be_sent_says_why():
    lock = threading.Lock()
    register("mine", lambda sentences: [lock.locked()] * len(sentences))
    with pytest.raises(GistmillError, match=r"cannot be sent to the workers.*lock"):
        pickle.dumps(Summarizer(method="mine"))


def test_an_installed_package_can_offer_a_scorer(tmp_path, monkeypatch):
    (tmp_path / "house_style.py").write_text(MODULE)
    (info := tmp_path / "house_style-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: house-style\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gistmill.methods]\nhouse = house_style:longest\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert summarize(TEXT, method="house", sentences=1) == LONGEST


@pytest.mark.parametrize(
    "scorer",
    [lambda s: [1], lambda s: [1, 2, float("nan")], lambda s: None, lambda s: s, lambda s: 1 / 0],
)
def test_a_faulty_scorer_is_named_with_its_text(scorer):
    register("mine", scorer)
    with pytest.raises(GistmillError, match="scorer mine failed on the text that begins 'Short"):
        summarize(TEXT, method="mine")


@pytest.mark.parametrize("name", ["lead", "Mine", "a:b", ""])
def test_a_name_that_is_taken_or_could_not_be_typed_is_refused(name):
    with pytest.raises(UsageError, match="needs a lower-case name"):
        register(name, len)
