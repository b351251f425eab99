"""The fastest other summarizers, and the job that a user would write around one.

python benchmarks/peers.py lede|xberg FOLDER OUT.parquet
"""

import asyncio
import functools
import os
import sys
from multiprocessing.pool import Pool
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

CHARS = 300
WORDS = 50  # xberg's budget is in words.


def lede(text: str) -> str:
    """It has no cleaning, so on HTML it does less than the others."""
    from lede import summarize

    return summarize(text, max_length=CHARS).summary


def xberg(text: str) -> str:
    from xberg import ExtractInput, extract

    loop, config = _xberg_setup()
    kind = "text/html" if text.startswith("<") else "text/plain"
    document = ExtractInput(kind="bytes", bytes=text.encode(), mime_type=kind)
    (result,) = loop.run_until_complete(extract(document, config)).results
    return result.summary.text if result.summary else ""


@functools.cache
def _xberg_setup() -> tuple[asyncio.AbstractEventLoop, object]:
    """Everything but summarizing is turned off."""
    from xberg import ExtractionConfig, SummarizationConfig

    off = {"use_cache": False, "enable_quality_processing": False, "disable_ocr": True}
    budget = SummarizationConfig(max_tokens=WORDS)
    return asyncio.new_event_loop(), ExtractionConfig(summarization=budget, **off)


PEERS = {"xberg": xberg, "lede": lede}


def read(path: Path) -> pa.Table:
    if path.suffix == ".parquet":
        return pq.read_table(path)
    whole = pyarrow.csv.ReadOptions(block_size=path.stat().st_size)
    return pyarrow.csv.read_csv(path, whole, pyarrow.csv.ParseOptions(newlines_in_values=True))


def load() -> None:
    for peer in PEERS.values():
        peer("A few words. And a few more.")


def job(pool: Pool, peer: str, folder: Path | str, out: Path | str) -> None:
    articles = pa.concat_tables(map(read, sorted(Path(folder).iterdir())))
    summaries = pool.map(PEERS[peer], articles["text"].to_pylist())
    pq.write_table(articles.drop_columns("text").append_column("summary", [summaries]), out)


if __name__ == "__main__":
    with Pool(len(os.sched_getaffinity(0))) as workers:
        job(workers, *sys.argv[1:])
