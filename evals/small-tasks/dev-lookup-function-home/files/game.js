const { shuffleDeck, newDeck } = require("./lib");

console.log(shuffleDeck(newDeck())[0]);
