const { slugify } = require('./slug');

console.log('/products/' + slugify('Blue Wool Scarf'));
