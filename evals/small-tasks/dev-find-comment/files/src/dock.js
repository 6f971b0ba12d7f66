// TODO: check the depth
exports.dock = 3;
