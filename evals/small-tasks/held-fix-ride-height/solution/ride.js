const MIN_HEIGHT = 120;

function canRide(heightCm) {
  return heightCm >= MIN_HEIGHT;
}

function isOverloaded(riders) {
  return riders > 24;
}

module.exports = { MIN_HEIGHT, canRide, isOverloaded };
