exports.discounted = (amount, percent) => amount - percent;
