const MAX_UPLOAD_MB = 10;
const MAX_FILES = 10;

module.exports = { MAX_UPLOAD_MB, MAX_FILES };
