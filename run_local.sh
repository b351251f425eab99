#!/usr/bin/env bash
# With no arguments, summarize examples/ into out-examples/ and show the result.
# With arguments, pass them to `gistmill run`.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
"$root/scripts/setup_venv.sh"

if (($#)); then
    exec "$root/.venv/bin/gistmill" run "$@"
fi
# out/ may be the user's own, and the examples must not displace it.
out=$root/out-examples
"$root/.venv/bin/gistmill" run "$root/examples" -o "$out"
"$root/.venv/bin/python" - "$out" <<'PYTHON'
import sys
import textwrap

import pyarrow.parquet as pq

for row in pq.read_table(sys.argv[1]).to_pylist():
    print(f"\n{row['title']}\n{textwrap.indent(textwrap.fill(row['summary'], 76), '    ')}")
PYTHON
