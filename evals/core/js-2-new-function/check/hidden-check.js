const assert = require("node:assert/strict");
const { clamp, square } = require("./numbers.js");
assert.deepEqual([clamp(-4, 0, 9), clamp(5, 0, 9), clamp(12, 0, 9), square(3)], [0, 5, 9, 9]);
