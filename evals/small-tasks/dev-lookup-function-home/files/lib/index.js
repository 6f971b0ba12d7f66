module.exports = {
  ...require("./cards"),
  ...require("./chance"),
};
