# The Python package: its linter, types and tests. The guides then run on the same interpreter.
python_home="$OMNI_CI_TOOLS/python"
[ -x "$python_home/bin/python" ] || python3 -m venv "$python_home"
"$python_home/bin/pip" install -q --no-compile -e './python[dev]'
"$python_home/bin/ruff" check --config python/pyproject.toml .
"$python_home/bin/ruff" format --check --config python/pyproject.toml python .ci
beside python bash -ec 'cd python; "$0/mypy"; "$0/pytest" -q' "$python_home/bin"
export OMNI_TEST_PYTHON="$python_home/bin"
