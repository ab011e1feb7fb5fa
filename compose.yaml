# A server and a worker on PostgreSQL. See docs/server.md.
name: ingat

x-ingat: &ingat
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  environment:
    INGAT_STORE: postgres://ingat@postgres/ingat
    # Apart from the URL, where its characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
    INGAT_MODEL_URL: ${INGAT_MODEL_URL:-}
    INGAT_MODEL_NAME: ${INGAT_MODEL_NAME:-}
    INGAT_MODEL_API_KEY: ${INGAT_MODEL_API_KEY:-}
  volumes:
    - models:/data
  depends_on:
    postgres:
      condition: service_healthy

services:
  server:
    <<: *ingat
    command: serve
    ports:
      - 127.0.0.1:7464:7464

  worker:
    <<: *ingat
    command: worker --health-port 7464
    profiles: [workers]

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ingat
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for PostgreSQL}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ingat]
      interval: 5s
      retries: 12

volumes:
  models:
  postgres:
