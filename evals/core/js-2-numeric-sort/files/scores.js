function ascending(scores) {
  return [...scores].sort();
}

module.exports = { ascending };
