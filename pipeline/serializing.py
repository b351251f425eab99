"""Arrow tables as bytes."""

import pyarrow as pa
import pyarrow.parquet as pq


def to_ipc(table: pa.Table | pa.RecordBatch) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return sink.getvalue()


def from_ipc(content: bytes) -> pa.Table:
    return pa.ipc.open_stream(content).read_all()


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", use_dictionary=False, write_statistics=["id"])
    return sink.getvalue().to_pybytes()
