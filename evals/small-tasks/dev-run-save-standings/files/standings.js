const wins = require('./wins.json');

Object.entries(wins)
  .sort((a, b) => b[1] - a[1])
  .forEach(([name, n], i) => console.log(`${i + 1}. ${name} ${n * 3} pts`));
