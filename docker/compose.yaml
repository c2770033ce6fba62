name: kankei

services:
  kankei:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      KANKEI_API_KEY: ${KANKEI_API_KEY:?set KANKEI_API_KEY to the key that clients must send}
      KANKEI_READ_KEYS: ${KANKEI_READ_KEYS:-}
      KANKEI_MEMORY: ${KANKEI_MEMORY:-2GiB}
      KANKEI_LOG: ${KANKEI_LOG:-info}
      KANKEI_LOG_FORMAT: ${KANKEI_LOG_FORMAT:-text}
    ports:
      - "127.0.0.1:7440:7440"
    volumes:
      - data:/data
    restart: unless-stopped

volumes:
  data:
