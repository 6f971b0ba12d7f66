exports.boat = 2;
