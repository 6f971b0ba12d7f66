name: Pub quiz
max_players: 24
network:
  port: 7342
  timeout_seconds: 30
rounds: 6
