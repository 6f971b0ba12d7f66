const name = "Ada";
console.log("Welcome, " + name);
