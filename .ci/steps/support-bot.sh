#!/usr/bin/env bash
# Runs the support bot's recipe on the built package, with a Python client generated from the server's OpenAPI document.
set -euo pipefail
cd "$(dirname "$0")/../.."

version=0.29.1
tools="${INGAT_CI_TOOLS:-$HOME/.cache/ingat-ci}/openapi-python-client-$version"
if [ ! -x "$tools/bin/openapi-python-client" ]; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet --no-compile "openapi-python-client==$version"
fi

PATH="$tools/bin:$PATH" NO_PROXY=127.0.0.1 node --import tsx examples/support-bot/check.ts
