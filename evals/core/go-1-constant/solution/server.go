package server

const DefaultHost = "0.0.0.0"

const DefaultPort = 8080
