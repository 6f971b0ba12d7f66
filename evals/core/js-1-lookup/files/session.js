const COOKIE_NAME = "sid";
const SESSION_SECONDS = 5400;

module.exports = { COOKIE_NAME, SESSION_SECONDS };
