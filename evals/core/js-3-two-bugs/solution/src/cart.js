const { discounted } = require("./discount.js");

exports.total = (items, percent) => {
  const sum = items.reduce((soFar, item) => soFar + item.price * item.quantity, 0);
  return discounted(sum, percent);
};
