const money = require("./money.js");

exports.banner = (cents) => `Save ${money.fmt(cents)}!`;
