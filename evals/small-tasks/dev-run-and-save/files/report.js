console.log("berths: " + 37 * 41);
