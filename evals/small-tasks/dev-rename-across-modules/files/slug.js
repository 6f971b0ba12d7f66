function mkSlug(title) {
  return title.toLowerCase().split(' ').join('-');
}

module.exports = { mkSlug };
