function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price * item.qty;
  }
  return sum;
}

const basket = [
  { price: 4, qty: 3 },
  { price: 9, qty: 1 },
];
console.log("Total:", total(basket));
