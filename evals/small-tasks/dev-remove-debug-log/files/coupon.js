const COUPONS = { SPRING: 10, WELCOME: 5 };

function discountFor(code) {
  console.log('checking coupon', code);
  return COUPONS[code] || 0;
}

module.exports = { discountFor };
