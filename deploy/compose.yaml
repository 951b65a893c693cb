# One server, its PostgreSQL, and sandboxes as containers beside them. docs/deploy.md names the variables.
name: warmbox
services:
  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --host, 0.0.0.0, --public-url, "${WARMBOX_PUBLIC_URL:-http://127.0.0.1:${WARMBOX_PORT:-7070}}"]
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
    ports: ["127.0.0.1:${WARMBOX_PORT:-7070}:7070"]
    environment:
      WARMBOX_DRIVER: docker
      WARMBOX_DATABASE_URL: postgres://warmbox@database/warmbox
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      WARMBOX_SECRET_KEY: ${WARMBOX_SECRET_KEY:?choose a key of 16 characters or more, and keep it}
      WARMBOX_DOCKER_RUNTIME:
      WARMBOX_MODEL_URL:
      WARMBOX_MODEL:
      WARMBOX_MODEL_API_KEY:
      WARMBOX_MODEL_MAX_STEPS:
      WARMBOX_IMAGE:
      WARMBOX_RUNTIME_IMAGE:
      WARMBOX_NPM_MIRROR:
      WARMBOX_PYPI_MIRROR:
      WARMBOX_APT_MIRROR:
      WARMBOX_SPARES:
      WARMBOX_MAX_AWAKE:
      WARMBOX_IDLE_SLEEP_SECONDS:
      WARMBOX_RECLAIM_AFTER_SECONDS:
      WARMBOX_BUSY_WAIT_SECONDS:
      WARMBOX_PACKAGE_BYTES:
      WARMBOX_PACKAGE_FILES:
    # The socket is root on the engine's host. Sandboxes never see it.
    group_add: ["${DOCKER_GID:?give the group of /var/run/docker.sock}"]
    volumes: ["/var/run/docker.sock:/var/run/docker.sock"]
    depends_on:
      database: { condition: service_healthy }
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: warmbox
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, warmbox]
      interval: 2s
      retries: 30
volumes:
  database:
