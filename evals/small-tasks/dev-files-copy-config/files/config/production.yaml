replicas: 6
log_level: warn
cache:
  ttl: 900
