const assert = require("node:assert/strict");
assert.deepEqual(Object.keys(require("./src/money.js")), ["formatPrice"]);
assert.equal(require("./src/receipt.js").line({ name: "Tea", cents: 250 }), "Tea: $2.50");
assert.equal(require("./src/banner.js").banner(500), "Save $5.00!");
