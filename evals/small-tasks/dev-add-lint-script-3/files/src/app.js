const cards = [["hola", "hello"]];
console.log(`${cards.length} card(s) loaded`);
