const assert = require("node:assert/strict");
const { isAdult } = require("./age.js");
assert.deepEqual([17, 17.5, 18, 40].map(isAdult), [false, false, true, true]);
