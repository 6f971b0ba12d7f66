const { fmt } = require("./money.js");

exports.line = (item) => `${item.name}: ${fmt(item.cents)}`;
