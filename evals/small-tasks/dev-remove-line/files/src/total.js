function total(prices) {
  const sum = prices.reduce((a, b) => a + b, 0);
  console.log("sum is", sum);
  return sum;
}

module.exports = { total };
