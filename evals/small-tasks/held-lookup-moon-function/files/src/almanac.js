function moonPhase(day) {
  return (day % 29.5) / 29.5;
}
module.exports = { moonPhase };
