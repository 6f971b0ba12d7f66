const COUPONS = { SPRING: 10, WELCOME: 5 };

function discountFor(code) {
  return COUPONS[code] || 0;
}

module.exports = { discountFor };
