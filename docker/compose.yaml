# Every backend, on loopback only:  docker compose -f docker/compose.yaml up -d
name: anylock

services:
  redis: # redis://127.0.0.1:6379
    image: redis:7
    ports: ["127.0.0.1:6379:6379"]

  zookeeper: # zookeeper://127.0.0.1:2181
    image: zookeeper:3.8
    environment:
      # A short tick lets tests use a short ttl.
      ZOO_TICK_TIME: "200"
      ZOO_CFG_EXTRA: maxSessionTimeout=120000
      ZOO_MAX_CLIENT_CNXNS: "0"
      ZOO_4LW_COMMANDS_WHITELIST: srvr,mntr,conf
    ports: ["127.0.0.1:2181:2181"]

  etcd: # etcd://127.0.0.1:2379
    image: quay.io/coreos/etcd:v3.5.21
    command:
      - etcd
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://127.0.0.1:2379
      - --auto-compaction-retention=5m
    ports: ["127.0.0.1:2379:2379"]

  postgres: # postgres://anylock:anylock@127.0.0.1:5432/anylock
    image: postgres:15
    command: [postgres, -c, max_connections=600]
    environment:
      POSTGRES_USER: anylock
      POSTGRES_PASSWORD: anylock
    ports: ["127.0.0.1:5432:5432"]

  mariadb: # mariadb://anylock:anylock@127.0.0.1:3306/anylock
    image: mariadb:10.11
    command: [--max-connections=300]
    environment:
      MARIADB_DATABASE: anylock
      MARIADB_USER: anylock
      MARIADB_PASSWORD: anylock
      MARIADB_RANDOM_ROOT_PASSWORD: "yes"
    ports: ["127.0.0.1:3306:3306"]
