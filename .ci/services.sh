# Sourced by .ci/run: installs the programs that tests need, starts the servers, and names them in INGAT_TEST_*.

scratch=$(mktemp -d)
chmod 755 "$scratch"
stop_commands=()
stop_services() {
  for command in "${stop_commands[@]}"; do eval "$command" >/dev/null 2>&1 || true; done
  rm -rf "$scratch"
}
trap stop_services EXIT

free_port() {
  node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(s.address().port); s.close(); })'
}

from_conda() {
  local prefix="$INGAT_CI_TOOLS/$1"
  shift
  [ -e "$prefix/.installed" ] && return
  command -v micromamba >/dev/null || { echo "These checks install their servers with micromamba, which is not on PATH." >&2; exit 1; }
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
  touch "$prefix/.installed"
}

from_debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local sudo=""
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# PostgreSQL refuses to run as root.
unprivileged() {
  if [ "$(id -u)" = 0 ]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

from_conda postgres postgresql pgvector
from_conda llama 'llama.cpp=*=cpu*'
from_conda ollama 'ollama=*=cpu*'
from_conda node24 nodejs=24
from_debian chromium pgbouncer

export INGAT_CI_NODE24="$INGAT_CI_TOOLS/node24/bin"
export INGAT_TEST_LLAMA_SERVER="$INGAT_CI_TOOLS/llama/bin/llama-server"
export INGAT_TEST_OLLAMA="$INGAT_CI_TOOLS/ollama/bin/ollama"
export INGAT_TEST_CHROMIUM="$(command -v chromium)"

postgres_bin="$INGAT_CI_TOOLS/postgres/bin"
postgres_port=$(free_port)
mkdir "$scratch/postgres"
[ "$(id -u)" != 0 ] || chown nobody "$scratch/postgres"
unprivileged "$postgres_bin/initdb" -D "$scratch/postgres" -U postgres -A trust -E UTF8 --locale=C.UTF-8 >/dev/null
unprivileged "$postgres_bin/pg_ctl" -D "$scratch/postgres" -l "$scratch/postgres/log" --wait \
  -o "-p $postgres_port -h 127.0.0.1 -k '' -c max_connections=200 -c fsync=off" start
stop_commands+=("unprivileged '$postgres_bin/pg_ctl' -D '$scratch/postgres' -m immediate stop")
export INGAT_TEST_POSTGRES="postgres://postgres@127.0.0.1:$postgres_port/postgres"
