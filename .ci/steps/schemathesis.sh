#!/usr/bin/env bash
# Fuzzes the native API from its OpenAPI document. A 5xx, or an answer that the document does not allow, fails.
# It runs on INGAT_TEST_POSTGRES, which refuses more than SQLite does, or else in memory. Arguments go to Schemathesis.
set -euo pipefail
cd "$(dirname "$0")/../.."

version=4.32.5
tools="${INGAT_CI_TOOLS:-$HOME/.cache/ingat-ci}/schemathesis-$version"
if [ ! -x "$tools/bin/schemathesis" ]; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet --no-compile "schemathesis==$version"
fi

scratch=$(mktemp -d)
node --import tsx test/server/fuzz/serve.ts "${INGAT_TEST_POSTGRES:-:memory:}" >"$scratch/url" &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server"; rm -rf "$scratch"' EXIT
until [ -s "$scratch/url" ]; do
  kill -0 "$server"
  sleep 0.2
done

export SCHEMATHESIS_HOOKS="$PWD/test/server/fuzz/hooks.py" PYTHONDONTWRITEBYTECODE=1 NO_PROXY=127.0.0.1
cd "$scratch"
"$tools/bin/schemathesis" run "$(cat url)/openapi.json" \
  --checks not_a_server_error,content_type_conformance,response_schema_conformance \
  --phases coverage,fuzzing --max-examples 20 --max-time 150 --seed 1 --request-timeout 30 \
  --generation-database none --suppress-health-check all --warnings off --continue-on-failure "$@"
