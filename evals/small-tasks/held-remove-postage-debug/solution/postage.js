function postage(grams) {
  const steps = Math.ceil(grams / 100);
  return 80 + steps * 25;
}

console.log("Price:", postage(250));
