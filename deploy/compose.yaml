# LangGraph Platform with Qdrant, PostgreSQL and Redis. Its server needs a licence key.
# docs/deployment.md has the steps.
services:
  citewise:
    build:
      context: ..
    ports: ["127.0.0.1:8123:8000"]
    environment:
      LANGGRAPH_CLOUD_LICENSE_KEY: ${LANGGRAPH_CLOUD_LICENSE_KEY:?set a licence key}
      CITEWISE_API_KEYS: ${CITEWISE_API_KEYS:?set name:key,name:key}
      DATABASE_URI: postgres://citewise:${POSTGRES_PASSWORD:?set a password}@postgres/citewise?sslmode=disable
      REDIS_URI: redis://redis:6379
      QDRANT_URL: http://qdrant:6333
    env_file:
      - defaults.env # Sets LANGSMITH_TRACING=false. The next file outranks it.
      - path: ../.env
        required: false
    volumes: ["originals:/data"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
      qdrant: { condition: service_started }
    restart: unless-stopped

  qdrant:
    image: qdrant/qdrant:v1.21.0
    volumes: ["qdrant:/qdrant/storage"]
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    restart: unless-stopped

  postgres:
    image: pgvector/pgvector:pg16
    environment:
      POSTGRES_USER: citewise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -U citewise
      interval: 5s
    restart: unless-stopped

  redis:
    image: redis:7
    healthcheck:
      test: redis-cli ping
      interval: 5s
    restart: unless-stopped

volumes:
  originals:
  qdrant:
  postgres:
