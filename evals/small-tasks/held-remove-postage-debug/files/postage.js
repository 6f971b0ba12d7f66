function postage(grams) {
  console.log("DEBUG grams", grams);
  const steps = Math.ceil(grams / 100);
  console.log("DEBUG steps", steps);
  return 80 + steps * 25;
}

console.log("Price:", postage(250));
