#!/bin/sh
# Installs what pip cannot: Pango and fonts (`run`), or the programs that tests use (`test`).
set -eu

if command -v apt-get >/dev/null; then
    if [ "$1" = run ]; then
        wanted="libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-droid-fallback"
        python3 -c "import ensurepip" 2>/dev/null || wanted="$wanted python3-venv"
    else
        wanted="poppler-utils"
        # Ubuntu offers Chromium only as a snap, so there the browser tests use one if it is present.
        if grep -q '^ID=debian' /etc/os-release; then wanted="$wanted chromium"; fi
    fi
    missing=""
    for package in $wanted; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q "ok installed" || missing="$missing $package"
    done
    if [ -n "$missing" ]; then
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        # shellcheck disable=SC2086
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
    fi
elif command -v brew >/dev/null; then
    if [ "$1" = run ]; then brew install pango; else brew install poppler; fi
else
    echo "Install Pango, HarfBuzz and (for the tests) poppler with your package manager." >&2
fi
