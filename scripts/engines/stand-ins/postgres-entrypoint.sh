#!/bin/sh
# At the first start, makes the superuser POSTGRES_USER and a database of that name. Other hosts need POSTGRES_PASSWORD.
set -eu
[ "$(id -u)" != 0 ] || exec setpriv --reuid postgres --regid postgres --clear-groups "$0" "$@"

if [ ! -e "$PGDATA/PG_VERSION" ]; then
  echo "$POSTGRES_PASSWORD" | initdb --username "$POSTGRES_USER" --pwfile /dev/stdin --auth trust --locale C.UTF-8 --no-sync
  echo "create database \"$POSTGRES_USER\"" | postgres --single postgres
  echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
  printf "listen_addresses = '*'\njit = off\n" >>"$PGDATA/postgresql.conf"
fi
exec "$@"
