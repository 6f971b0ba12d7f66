const assert = require('assert');
const words = require('./game');
assert.equal(words.length, 3);
