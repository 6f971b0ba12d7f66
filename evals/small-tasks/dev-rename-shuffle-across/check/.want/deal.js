const { shuffleDeck } = require('./deck');

const hand = shuffleDeck(['A', 'K', 'Q', 'J']).slice(0, 2);
console.log(hand.join(' '));
