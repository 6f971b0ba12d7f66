const answers = [
  'Yes',
  'No',
  'Try again later',
];

function shake() {
  return answers[Math.floor(Math.random() * answers.length)];
}

module.exports = { answers, shake };
