const { formatPrice } = require("./money.js");

exports.line = (item) => `${item.name}: ${formatPrice(item.cents)}`;
