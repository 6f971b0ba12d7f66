package server

const DefaultHost = "localhost"

const DefaultPort = 8080
