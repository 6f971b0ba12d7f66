exports.discounted = (amount, percent) => amount - (amount * percent) / 100;
