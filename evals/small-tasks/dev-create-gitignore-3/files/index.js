const tides = ["high", "low"];
module.exports = { tides };
