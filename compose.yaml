# A team's radlayer. docs/teams.md gives the three variables that it needs.
x-radlayer: &radlayer
  build: .
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: radlayer
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-U", "radlayer"]
      interval: 5s

  server:
    <<: *radlayer
    command: ["serve", "--host", "0.0.0.0", "--no-sync", "--allow-host", "${PUBLIC_HOST:?}"]
    ports: ["127.0.0.1:8765:8765"]
    environment:
      RADLAYER_DATABASE_URL: &url postgresql://radlayer:${POSTGRES_PASSWORD}@database/radlayer

  worker:
    <<: *radlayer
    command: ["sync", "--watch"]
    healthcheck:
      disable: true
    deploy:
      replicas: 2
    environment:
      RADLAYER_DATABASE_URL: *url
      RADLAYER_SECRET_KEY: ${RADLAYER_SECRET_KEY:?}

volumes:
  database:
