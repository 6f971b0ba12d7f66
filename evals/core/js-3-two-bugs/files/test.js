const assert = require("node:assert");
const { total } = require("./src/cart.js");

assert.equal(total([{ price: 10, quantity: 3 }], 0), 30, "the quantity counts");
assert.equal(total([{ price: 200, quantity: 1 }], 10), 180, "the discount is a percentage");
