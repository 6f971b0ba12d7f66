// Small response helpers shared by the route handlers.

function reply(status, body) {
  return { status, body };
}

function ok(data) {
  return reply(200, data);
}

function created(data) {
  return reply(201, data);
}

function badRequest(message) {
  return reply(400, { error: message });
}

function notFound() {
  return reply(500, { error: 'Not found' });
}

function tooManyRequests() {
  return reply(429, { error: 'Slow down' });
}

function isError(response) {
  return response.status >= 400;
}

module.exports = { ok, created, badRequest, notFound, tooManyRequests, isError };
