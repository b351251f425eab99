"""The figures in docs/methods.md. Times are processor time on one core.

    python benchmarks/methods.py table CORPUS.parquet:CHARS...   # quality and speed, as Markdown
    python benchmarks/methods.py loops CORPUS.parquet            # beside plain per-document loops
    python benchmarks/methods.py book CORPUS.parquet             # one document of 5 MB

A corpus has the columns `text` and `reference`. `entities` needs `gistmill download` first.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet as pq

from transforms import Summarizer
from transforms.methods.registry import METHODS

LEVENSHTEIN = "textrank:similarity=levenshtein,damping=0.7"
VARIANTS = {"textrank": ["textrank:similarity=overlap", LEVENSHTEIN], "lsa": ["lsa:length"]}
EVERY_METHOD = [each for name in METHODS for each in (name, *VARIANTS.get(name, ()))]
GISTMILL = [sys.executable, "-m", "pipeline"]
BOOK_BYTES = 5_000_000


def table(*tasks: str) -> None:
    """The mean of the three ROUGE scores on each corpus, and the speed on the first."""
    headings, columns = [], []
    for task in tasks:
        corpus, chars = task.rsplit(":", 1)
        options = ["--json", "--reference-column=reference", f"--chars={chars}"]
        options += [f"--method={method}" for method in EVERY_METHOD]
        printed = subprocess.check_output([*GISTMILL, "evaluate", corpus, *options])
        headings.append(f"{Path(corpus).stem}, {chars}")
        columns.append(json.loads(printed)["methods"])
    print("| Method |", " | ".join(headings), "| Documents a second |")
    print("| --- |" + " ---: |" * (len(tasks) + 1))
    for rows in zip(*columns, strict=True):
        rate = rows[0]["documents_per_second"]
        speed = f"{float(f'{rate:.2g}'):,.0f}" if rate else ""
        print(f"| `{rows[0]['method']}` |", " | ".join(map(quality, rows)), f"| {speed} |")


def quality(row: dict) -> str:
    points = (row["rouge1"] + row["rouge2"] + row["rougeLsum"]) / 3
    is_better = row["gain_over_lead"]["low"] > 0 and row["method"] != "oracle"
    return f"**{points:.1f}**" if is_better else f"{points:.1f}"


def loops(corpus: str) -> None:
    """The loops are given their sentences and only score them. Gistmill does the whole job."""
    import networkx
    import nltk
    import numpy as np
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    tagger, chunker = nltk.PerceptronTagger(), nltk.chunk.ne_chunker()

    def rank(sentences: list[str]) -> object:
        weights = 1 / cdist(sentences, sentences, scorer=Levenshtein.distance).clip(1)
        np.fill_diagonal(weights, 0)
        return networkx.pagerank(networkx.from_numpy_array(weights), 0.7)

    def tag(sentences: list[str]) -> object:
        words = (nltk.word_tokenize(sentence, preserve_line=True) for sentence in sentences)
        return [chunker.parse(tagger.tag(each)) for each in words]

    for method, loop, count in ((LEVENSHTEIN, rank, 500), ("entities", tag, 50)):
        texts, summarizer = texts_of(corpus)[:count], Summarizer(method=method)
        split = [[each.text for each in summarizer.explain(text).sentences] for text in texts]
        loop(split[0])
        theirs, ours = seconds(list, map(loop, split)), seconds(summarizer, texts)
        print(f"{method}: {theirs / ours:.1f} times as fast as the loop")


def book(corpus: str) -> None:
    """The whole command, start-up included, once its code is compiled."""
    text = "\n\n".join(texts_of(corpus)).encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.txt")
        path.write_text((text * (BOOK_BYTES // len(text) + 1))[:BOOK_BYTES].decode(errors="ignore"))
        for run, method in enumerate(each for each in EVERY_METHOD for _ in range(2)):
            command = [*GISTMILL, "run", path, "-o", Path(folder, str(run)), "--method", method]
            child = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                sys.exit(f"{method} failed")
            if run % 2:
                spent, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
                print(f"{method:45}{spent:5.1f} s {peak:5.0f} MB", flush=True)


def texts_of(corpus: str) -> list[str]:
    return pq.read_table(corpus)["text"].to_pylist()


def seconds(function: Callable[..., object], argument: object) -> float:
    start = time.process_time()
    function(argument)
    return time.process_time() - start


if __name__ == "__main__":
    commands = {"table": table, "loops": loops, "book": book}
    if len(sys.argv) < 3 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
