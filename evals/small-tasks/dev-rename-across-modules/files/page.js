const { mkSlug } = require('./slug');

console.log('/products/' + mkSlug('Blue Wool Scarf'));
