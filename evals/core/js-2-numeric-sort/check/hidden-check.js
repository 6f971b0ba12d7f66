const assert = require("node:assert/strict");
const { ascending } = require("./scores.js");
const scores = [21, 3, -5, 200];
assert.deepEqual(ascending(scores), [-5, 3, 21, 200]);
assert.deepEqual(scores, [21, 3, -5, 200]);
