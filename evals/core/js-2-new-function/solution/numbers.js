function square(value) {
  return value * value;
}

function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}

module.exports = { square, clamp };
