async function totalSize(names, sizeOf) {
  let total = 0;
  for (const name of names) {
    total += await sizeOf(name);
  }
  return total;
}

module.exports = { totalSize };
