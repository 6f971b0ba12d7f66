const assert = require("node:assert");
const { ascending } = require("./scores.js");

assert.deepEqual(ascending([10, 9, 100]), [9, 10, 100]);
