replicas: 2
log_level: debug
cache:
  ttl: 60
