const users = { 1: "Ada" };

function getUser(id) {
  return users[id];
}

function greet(id) {
  return "Hello " + getUser(id);
}

module.exports = { getUser, greet };
