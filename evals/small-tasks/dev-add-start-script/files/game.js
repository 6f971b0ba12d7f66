const words = ['cold', 'cord', 'card'];
console.log(words.join(' > '));
module.exports = words;
