function label(p) {
  return p < 0.5 ? "waxing" : "waning";
}
module.exports = { label };
