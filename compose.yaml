name: twss-bot

services:
  bot:
    build: .
    image: twss-bot
    pull_policy: build
    # Docker doubles the wait after each quick crash.
    restart: unless-stopped
    init: true
    # Tokens, and any TWSS_BOT_ settings. `docker compose run --rm bot setup` needs no such file.
    env_file:
      - path: .env
        required: false
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local
    # For Slack over HTTP, behind your HTTPS proxy:
    # environment:
    #   TWSS_BOT_SLACK__MODE: http
    #   TWSS_BOT_SLACK__HOST: 0.0.0.0
    # ports:
    #   - 127.0.0.1:3000:3000

volumes:
  data:
