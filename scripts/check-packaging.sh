#!/bin/sh
# Installs from a wheel and from a git URL, then runs `init` and `run` outside the checkout.
set -eu
checkout=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python="$checkout/.venv/bin/python"
git clone --quiet "$checkout" "$work/source"
"$python" -m build --outdir "$work/dist" "$work/source" >/dev/null
cd "$work"
"$python" -m venv env
for source in "$work"/dist/*.whl "git+file://$work/source"; do
    env/bin/pip uninstall --quiet --yes fitsheet 2>/dev/null
    env/bin/pip install --quiet --no-compile "$source"
    rm -rf lab reports
    env/bin/fitsheet init lab
    env/bin/fitsheet run lab/line.yaml
    env/bin/fitsheet verify reports/line/points.pdf
done
