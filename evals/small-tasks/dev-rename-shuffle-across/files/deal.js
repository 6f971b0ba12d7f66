const { mixUp } = require('./deck');

const hand = mixUp(['A', 'K', 'Q', 'J']).slice(0, 2);
console.log(hand.join(' '));
