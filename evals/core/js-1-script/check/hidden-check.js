const assert = require("node:assert/strict");
assert.deepEqual(require("./package.json"), { name: "notes", scripts: { test: "node --test", start: "node server.js" } });
