services:
  web:
    build: ./web
    ports:
      - "8080:8080"
    depends_on:
      - api
    restart: unless-stopped

  api:
    build: ./api
    environment:
      LOG_LEVEL: info
      CACHE_HOST: cache
      DB_HOST: db
    depends_on:
      - db
      - cache
    restart: unless-stopped

  cache:
    image: redis:6.2
    restart: unless-stopped

  db:
    image: postgres:15
    volumes:
      - dbdata:/var/lib/postgresql/data
    restart: always

volumes:
  dbdata:
