# Sourced: installs ChromaDB, starts it on loopback and exports INGAT_TEST_CHROMA.
# It stops when the sourcing shell exits.

chroma_version=1.5.9
chroma_home="${INGAT_CI_TOOLS:-$HOME/.cache/ingat-ci}/chroma-$chroma_version"
if [ ! -x "$chroma_home/bin/chroma" ]; then
  python3 -m venv "$chroma_home"
  "$chroma_home/bin/pip" install --quiet --no-compile "chromadb==$chroma_version"
fi

chroma_data="$(mktemp -d)"
chroma_port="$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')"
chroma_owner=$$
(
  ANONYMIZED_TELEMETRY=False "$chroma_home/bin/chroma" run --path "$chroma_data/db" --host 127.0.0.1 --port "$chroma_port" &
  server=$!
  while kill -0 "$chroma_owner" && kill -0 "$server"; do sleep 1; done
  kill "$server" || true
  wait "$server" || true
  kill -0 "$chroma_owner" || rm -rf "$chroma_data"
) >"$chroma_data/log" 2>&1 </dev/null &
disown

export INGAT_TEST_CHROMA="http://127.0.0.1:$chroma_port"
chroma_tries=0
until node -e 'fetch(process.argv[1]).then((r) => process.exit(+!r.ok), () => process.exit(1))' "$INGAT_TEST_CHROMA/api/v2/heartbeat"; do
  chroma_tries=$((chroma_tries + 1))
  if [ "$chroma_tries" -ge 120 ]; then
    echo "Chroma did not start:" >&2
    cat "$chroma_data/log" >&2
    return 1
  fi
  sleep 0.5
done
