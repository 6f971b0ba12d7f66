for (const resource of ['products', 'orders']) {
  for (const method of ['GET', 'POST']) {
    console.log(method + ' /api/' + resource);
  }
}
