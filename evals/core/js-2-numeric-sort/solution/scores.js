function ascending(scores) {
  return [...scores].sort((a, b) => a - b);
}

module.exports = { ascending };
