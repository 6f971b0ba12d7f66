function newDeck() {
  return Array.from({ length: 52 }, (_, i) => i);
}
module.exports = { newDeck };
