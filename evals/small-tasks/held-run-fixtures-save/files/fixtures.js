const teams = ["Otters", "Foxes", "Wrens"];
for (let i = 0; i < teams.length; i++) {
  for (let j = i + 1; j < teams.length; j++) {
    console.log(`${teams[i]} v ${teams[j]}`);
  }
}
