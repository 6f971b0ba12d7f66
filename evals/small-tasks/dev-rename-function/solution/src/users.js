const users = { 1: "Ada" };

function fetchUser(id) {
  return users[id];
}

function greet(id) {
  return "Hello " + fetchUser(id);
}

module.exports = { fetchUser, greet };
