function pace(minutes, km) {
  return minutes / km;
}

module.exports = { pace };
