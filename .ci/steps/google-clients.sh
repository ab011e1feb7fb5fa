#!/usr/bin/env bash
# Drives a listening server with Google's own Memory Bank clients, for JavaScript and Python (3.11 or later).
set -euo pipefail
cd "$(dirname "$0")/../.."

tools="${INGAT_CI_TOOLS:-$HOME/.cache/ingat-ci}/google-clients"
installed="test/clients/node_modules/.installed-lock.json"

if ! cmp -s test/clients/package-lock.json "$installed"; then
  npm ci --prefix test/clients --ignore-scripts --no-audit --no-fund
  cp test/clients/package-lock.json "$installed"
fi
if ! cmp -s test/clients/requirements.txt "$tools/requirements.txt"; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet --no-compile --requirement test/clients/requirements.txt
  cp test/clients/requirements.txt "$tools/requirements.txt"
fi

node --import tsx test/clients/run.ts node --test-reporter spec test/clients/javascript.js
node --import tsx test/clients/run.ts "$tools/bin/python" test/clients/python.py
