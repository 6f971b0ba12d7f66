const { ok, notFound } = require('./lib/responses');

module.exports = (path) => (path === '/' ? ok('home') : notFound());
