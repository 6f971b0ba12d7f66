const teams = ["Otters", "Herons", "Badgers", "Foxes"];
let match = 1;
for (let i = 0; i < teams.length; i++) {
  for (let j = i + 1; j < teams.length; j++) {
    console.log(`Match ${match++}: ${teams[i]} v ${teams[j]}`);
  }
}
