const save = require('./save.json');

console.log(`Level ${save.level}, ${save.coins} coins`);
