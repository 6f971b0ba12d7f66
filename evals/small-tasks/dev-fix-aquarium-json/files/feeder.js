const fs = require("fs");

const tank = JSON.parse(fs.readFileSync(__dirname + "/tank.json", "utf8"));
console.log(`Feeding ${tank.name} at ${tank.feedTimes.join(" and ")}`);
