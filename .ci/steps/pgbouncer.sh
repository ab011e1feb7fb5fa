#!/usr/bin/env bash
# Runs the PostgreSQL suites through PgBouncer in transaction mode. Needs pgbouncer and INGAT_TEST_POSTGRES.
# Arguments name the tests to run.
set -euo pipefail
cd "$(dirname "$0")/../.."
PATH="$PATH:/usr/sbin"
: "${INGAT_TEST_POSTGRES:?Set it to the URL of a PostgreSQL with pgvector}"
# test/store/postgres.test.ts sets options on its connections, which a pooler refuses.
[ $# -gt 0 ] || set -- test/store/open.test.ts test/engine test/recall

scratch=$(mktemp -d)
trap 'kill "${pooler:-}" 2>/dev/null || true; rm -rf "$scratch"' EXIT
part() { node -p "decodeURIComponent(new URL(process.env.INGAT_TEST_POSTGRES).$1)"; }
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(s.address().port); s.close(); })')

echo "\"$(part username)\" \"$(part password)\"" >"$scratch/users"
# Each transaction gets another connection, wiped, so nothing can lean on a session's state.
cat >"$scratch/pgbouncer.ini" <<INI
[databases]
* = host=$(part hostname) port=$(part 'port || 5432')
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $port
unix_socket_dir =
auth_type = trust
auth_file = $scratch/users
pool_mode = transaction
default_pool_size = 10
max_client_conn = 500
server_round_robin = 1
server_reset_query_always = 1
INI

# PgBouncer refuses to run as root.
as_user=()
if [ "$(id -u)" = 0 ]; then
  chown -R nobody "$scratch"
  as_user=(--user nobody)
fi
pgbouncer "${as_user[@]}" "$scratch/pgbouncer.ini" >"$scratch/log" 2>&1 &
pooler=$!
until grep -q "process up" "$scratch/log"; do
  kill -0 "$pooler" || { cat "$scratch/log" >&2; exit 1; }
  sleep 0.1
done

INGAT_TEST_POSTGRES="postgres://$(part username)@127.0.0.1:$port$(part pathname)" \
  INGAT_TEST_ONLY_POSTGRES=1 npx vitest run "$@"
