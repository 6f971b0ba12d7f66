function shuffleDeck(cards) {
  return [...cards].sort(() => Math.random() - 0.5);
}

module.exports = { shuffleDeck };
