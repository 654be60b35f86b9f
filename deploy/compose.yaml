# docker compose -f deploy/compose.yaml up --build --wait
name: factionwatch

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local } # Rotates, which the default does not.

x-factionwatch: &factionwatch
  <<: *service
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  read_only: true
  tmpfs: [/tmp]

x-worker: &worker
  <<: *factionwatch
  entrypoint:
    - sh
    - -ec
    - |
      FACTIONWATCH_KEY=$$(cat /secrets/key/key)
      FACTIONWATCH_TOKEN=$$(cat /secrets/token/token)
      export FACTIONWATCH_KEY FACTIONWATCH_TOKEN
      exec factionwatch "$$@"
    - sh
  command: worker --campaign /campaign.toml --state /state --host 0.0.0.0 --port 6066
  environment: { FACTIONWATCH_BROKER: "kafka:19092" }
  configs: [campaign.toml]
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:6066/readyz')"]
    interval: 10s
    timeout: 10s
    start_period: 30m # Recovery reads the whole state back.
  depends_on:
    kafka: { condition: service_healthy }
    secrets: { condition: service_completed_successfully }

services:
  # Makes the pseudonym key and the token on the first run, so that none has a default.
  secrets:
    <<: *factionwatch
    restart: "no"
    network_mode: none
    entrypoint:
      - sh
      - -ec
      - |
        for file in /secrets/key/key /secrets/token/token; do
          [ -s "$$file" ] || python -c 'import secrets; print(secrets.token_hex(24))' > "$$file"
        done
    volumes: [key:/secrets/key, token:/secrets/token]

  kafka:
    <<: *service
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    # The image drops its whole default configuration once one setting is given.
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:19093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:19093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # A topic made by accident would lack the short retention that posts' text needs.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    volumes: [kafka:/var/lib/kafka/data]
    stop_grace_period: 60s
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 30s
      timeout: 30s
      start_period: 5m

  worker-1:
    <<: *worker
    ports: ["127.0.0.1:6066:6066"]
    volumes: [worker-1:/state, "key:/secrets/key:ro", "token:/secrets/token:ro"]

  worker-2:
    <<: *worker
    ports: ["127.0.0.1:6067:6066"]
    volumes: [worker-2:/state, "key:/secrets/key:ro", "token:/secrets/token:ro"]

  # Made-up posts, on the demo campaign's own topic.
  feeder:
    <<: *factionwatch
    command: demo --broker kafka:19092
    depends_on:
      kafka: { condition: service_healthy }

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - prometheus:/prometheus
      - token:/secrets/token:ro
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./helm/factionwatch/files/alert-rules.yml:/etc/prometheus/alert-rules.yml:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
      start_period: 2m
    depends_on:
      secrets: { condition: service_completed_successfully }

  grafana:
    <<: *service
    image: grafana/grafana:12.3.1
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/token/token
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/factionwatch.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - grafana:/var/lib/grafana
      - token:/secrets/token:ro
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/factionwatch.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/factionwatch.yml:ro
      - ./helm/factionwatch/files/grafana-dashboard.json:/etc/grafana/dashboards/factionwatch.json:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 2m
    depends_on:
      prometheus: { condition: service_healthy }

configs:
  campaign.toml:
    file: ${FACTIONWATCH_CAMPAIGN_FILE:-../tools/demo/campaign.toml}

volumes:
  grafana:
  kafka:
  key:
  prometheus:
  token:
  worker-1:
  worker-2:
