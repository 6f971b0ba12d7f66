const { moonPhase } = require("./almanac");
const { label } = require("./moon");
console.log(label(moonPhase(12)));
