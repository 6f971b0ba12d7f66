const assert = require("node:assert/strict");
const { total } = require("./src/cart.js");
assert.equal(total([{ price: 20, quantity: 2 }, { price: 10, quantity: 4 }], 25), 60);
assert.equal(total([], 50), 0);
