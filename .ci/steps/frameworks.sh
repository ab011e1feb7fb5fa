#!/usr/bin/env bash
# Installs the built package into examples/frameworks, checks its types against each real framework, runs every
# example and check, and builds and runs the Next.js one. Needs INGAT_TEST_POSTGRES, and Node 24 on PATH or in INGAT_CI_NODE24.
set -euo pipefail
cd "$(dirname "$0")/../../examples/frameworks"

if [ -n "${INGAT_CI_NODE24:-}" ]; then PATH="$INGAT_CI_NODE24:$PATH"; fi
export npm_config_audit=false npm_config_fund=false npm_config_prefer_offline=true

npm run setup
npm run typecheck
npm run examples
npm test
npm run nextjs
