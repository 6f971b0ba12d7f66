function topScores(scores, count) {
  return [...scores].sort().reverse().slice(0, count);
}

function formatScore(score) {
  return String(score).padStart(6, "0");
}

module.exports = { topScores, formatScore };
