module.exports = {
  '/': 'home',
  '/cart': 'cart',
};
