const assert = require("node:assert/strict");
const { totalSize } = require("./sizes.js");
totalSize(["ab", "cde"], async (name) => name.length).then((total) => assert.equal(total, 5));
