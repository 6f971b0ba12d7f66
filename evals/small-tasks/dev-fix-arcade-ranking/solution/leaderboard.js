function topScores(scores, count) {
  return [...scores].sort((a, b) => b - a).slice(0, count);
}

function formatScore(score) {
  return String(score).padStart(6, "0");
}

module.exports = { topScores, formatScore };
