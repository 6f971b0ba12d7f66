const assert = require("node:assert/strict");
assert.deepEqual(require("./limits.js"), { MAX_UPLOAD_MB: 25, MAX_FILES: 10 });
