# Settings go in .env, beside this file. See docs/deploy.md.
name: tactful

x-settings: &settings
  TACTFUL_REDIS_URL: redis://redis:6379
  TACTFUL_REDIS_DEDICATED: "true"
  TACTFUL_DATA_DIR: /home/tactful/data
  # These may also come from the shell.
  TACTFUL_MODEL:
  TACTFUL_BASE_URL:
  TACTFUL_MODEL_API_KEY:
  # These name paths on the host, which are mounted below.
  TACTFUL_RUBRIC_FILE: ${TACTFUL_RUBRIC_FILE:+/etc/tactful/rubric}
  TACTFUL_CHARACTERS_DIR: ${TACTFUL_CHARACTERS_DIR:+/etc/tactful/characters}
  TACTFUL_BOTS_FILE: ${TACTFUL_BOTS_FILE:+/etc/tactful/bots.toml}

x-program: &program
  build: .
  init: true
  restart: unless-stopped
  # Longer than TACTFUL_SHUTDOWN_SECONDS, with time to clean up.
  stop_grace_period: 80s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  networks: [default, store]
  depends_on:
    redis:
      condition: service_healthy
  # Containers share the model's file. Each runs its own, as none can reach another's loopback.
  tmpfs: ["/home/tactful/.cache/tactful/running:uid=1000,gid=1000,mode=700"]
  volumes:
    - cache:/home/tactful/.cache
    - type: bind
      source: ${TACTFUL_RUBRIC_FILE:-/dev/null}
      target: /etc/tactful/rubric
      read_only: true
    - type: bind
      source: ${TACTFUL_CHARACTERS_DIR:-/dev/null}
      target: /etc/tactful/characters
      read_only: true
    - type: bind
      source: ${TACTFUL_BOTS_FILE:-/dev/null}
      target: /etc/tactful/bots.toml
      read_only: true

services:
  tactful:
    <<: *program
    command: [serve, --host, 0.0.0.0, --workers, "${TACTFUL_WORKERS:-1}"]
    ports: ["${TACTFUL_PUBLISH:-127.0.0.1:8000}:8000"]
    environment:
      <<: *settings
      TACTFUL_API_KEYS: ${TACTFUL_API_KEYS:?put TACTFUL_API_KEYS=main=KEY in .env, with a KEY from `openssl rand -hex 32`}
      TACTFUL_WEB_ACCESS_CODE:
    # The health check is the image's: GET /healthz.

  slack:
    <<: *program
    profiles: [slack]
    command: [slack]
    environment:
      <<: *settings
      TACTFUL_SLACK_BOT_TOKEN:
      TACTFUL_SLACK_APP_TOKEN:
    healthcheck:
      disable: true # A bot listens on no port.

  discord:
    <<: *program
    profiles: [discord]
    command: [discord]
    environment:
      <<: *settings
      TACTFUL_DISCORD_TOKEN:
    healthcheck:
      disable: true

  # It has no password, because only the services above can reach it.
  redis:
    image: redis:8-alpine
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, "", --protected-mode, "no"]
    restart: unless-stopped
    networks: [store]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 5s
      start_period: 5m

networks:
  store:
    internal: true

volumes:
  cache:
  redis:
