#!/usr/bin/env bash
# Run the tests that need no server. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
scripts/setup_venv.sh test
exec .venv/bin/python -m pytest "$@"
