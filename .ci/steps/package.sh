#!/usr/bin/env bash
# Installs the package as a user would, from a tarball and from a git URL, and runs the README's quick start with types.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tarball="$work/$(cd "$root" && npm pack --silent --ignore-scripts --pack-destination "$work")"

for source in "$tarball" "git+file://$root"; do
  app=$(mktemp -d -p "$work")
  cd "$app"
  npm init --yes >/dev/null
  npm install --silent --prefer-offline "$source" zod @types/node@20
  [ ! -e node_modules/node-llama-cpp ] || { echo "The default install holds an optional peer." >&2; exit 1; }

  awk '/^```ts$/ { inside = 1; next } inside && /^```$/ { exit } inside' "$root/README.md" > quickstart.mjs
  cp quickstart.mjs quickstart.mts
  cp "$root/test/package/typed-use.mts" .
  "$root/node_modules/.bin/tsc" --strict --noEmit --module nodenext --target es2022 --types node quickstart.mts typed-use.mts

  for node in "$(command -v node)" "$INGAT_CI_NODE24/node"; do
    rm -f ingat.db*
    "$node" quickstart.mjs > printed 2> notices
    grep -q "allergic to cashews" printed
    # The one notice is that no language model is set.
    [ "$(wc -l < notices)" = 1 ] && grep -q INGAT_MODEL_URL notices || { cat notices >&2; exit 1; }
    "$node" node_modules/.bin/ingat search "nut allergy" --scope user_id=ana --limit 1 --json | grep -q cashews
    echo "The quick start runs on Node $("$node" --version), installed from ${source##*/}"
  done

  # Without the native runtime, the WebAssembly one that the package ships takes over. These words match by meaning alone.
  rm -r node_modules/onnxruntime-node
  node node_modules/.bin/ingat search "French city" --scope user_id=ana --limit 1 --json | grep -q Lyon
done
