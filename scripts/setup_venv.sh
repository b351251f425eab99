#!/usr/bin/env bash
# Make .venv in the checkout, with Gistmill and the extras given as arguments.
# It does nothing if they are there already. PYTHON chooses the interpreter.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# A .venv serves only while it has the Python that was asked for, if one was.
is_usable() {
    [[ -x .venv/bin/python ]] &&
        [[ -z ${PYTHON:-} || $("$PYTHON" -V 2>&1) == "$(.venv/bin/python -V 2>&1)" ]]
}

# A virtual environment cannot be moved, so the stamp covers its place too.
stamps=.venv/.installed-$({ pwd -P; cat pyproject.toml; } | cksum | cut -d' ' -f1)
missing=
is_usable || missing=yes
for extra in base "$@"; do
    [[ -e $stamps/$extra ]] || missing=yes
done
[[ $missing ]] || exit 0

find_python() {
    # Beam has no wheels yet for the very newest Python, so that comes last.
    for limit in 15 99; do
        for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
            if "$python" -c "import sys; sys.exit(not (3, 11) <= sys.version_info < (3, $limit))" 2>/dev/null; then
                echo "$python"
                return
            fi
        done
    done
    echo "Gistmill needs Python 3.11 or newer. Install it, or name it in PYTHON." >&2
    return 1
}

echo "Setting up $PWD/.venv, which takes a minute or two, once." >&2
if ! is_usable || ! .venv/bin/pip --version >/dev/null 2>&1; then
    python=$(find_python)
    "$python" -m venv --clear .venv >&2
fi
extras=$(IFS=,; echo "$*")
.venv/bin/python -m pip install --quiet --disable-pip-version-check --editable ".${extras:+[$extras]}" >&2
[[ -d $stamps ]] || rm -rf .venv/.installed-*
mkdir -p "$stamps"
for extra in base "$@"; do touch "$stamps/$extra"; done
