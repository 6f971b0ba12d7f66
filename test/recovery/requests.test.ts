import fc from "fast-check";
import { expect, test } from "vitest";
import { intentOf } from "../../src/steps/intent/intent.js";

const renamingIn = (request) => intentOf(request).renaming;

test.each([
  ["Could you add a test script to package.json?", "change onlyAdds"],
  ["We sell in Spain now, so add ES to the list.", "change onlyAdds"],
  ["Add a retry and remove the sleep.", "change"],
  ["Take the print out of a.py.", "change removal"],
  ["Remove the console.log line from a.js.", "change removal"],
  ["Remove old.js from the list in build.toml.", "change removal"],
  ["Can you delete the .tmp files?", "command removal"],
  ["Please make a copy of a.txt called b.txt", "command"],
  ["Move the function load into a new file.", "change"],
  ["total in cart.py should include tax.", "change"],
  ["a.json won't parse.", "change"],
  ["Why does a.py fail?", "question"],
  ["How do I remove a key from a.json?", "question"],
  ["Can you tell me what is wrong in a.py?", "question"],
  ["Would you run a.py and tell me if it fails?", "command"],
  ["Don't change a.py.", "talk"],
  ["Should I go ahead and remove save from a.py?", "question"],
  ["Can a.py throw an error?", "question"],
  ["If save is unused, remove it from a.py.", "talk"],
  ["In a.py, don't touch load, and please do not go and delete save.", "unclear"],
  ["Don't change anything. I think a.py has a bug.", "talk"],
  ["Thanks, the bug in a.py is gone now.", "talk"],
  ["Give an overview of a.py.", "question"],
  ["When the path is empty, return None in a.py.", "unclear"],
  ["Why does a.py crash? Please sort it out.", "change"],
  ["What I want is a docstring on load, can you add one?", "change onlyAdds"],
  ["Remove console.log in a.js.", "change removal"],
  ["a.py has a stray print, remove it.", "change removal"],
  ["a.md belongs in the old folder.", "command"],
  ["Save the output of a.sh in b.txt.", "command"],
  ["Thanks!", "talk"],
  ["Would it be possible to make the box green?", "change"],
  ["Can the title be bold instead?", "change"],
  ["size 2 -> 3", "change"],
  ["old.txt -> new.txt", "command"],
  ["Rename a.py to b.py and update the import in c.py.", "command"],
  ["Tell me how to find and remove the prints in a.py. Don't change anything.", "question"],
  ["Explain what happens if I go ahead and remove save from a.py.", "question"],
  ["Explain the error handling in a.py. Keep it short.", "question"],
  ["Review a.py, and fix what is wrong.", "change"],
  ["That was wrong of me. Leave it as it is.", "talk"],
  ["Don't run a.sh, just tell me what it prints.", "question"],
  ["Run-time errors happen in a.py, fix them", "change"],
  ["Remove the file check from a.py.", "change removal"],
  ["Fix the typo in a.md and make sure the tests pass.", "change"],
  ["Delete the failing test.", "change removal"],
  ["Make test_a.py pass.", "change blamesCode"],
  ["Makefile needs a lint target.", "change onlyAdds"],
  ["Quick question: in which version did we add maps?", "question"],
  ["Ann has left, take her off the list.", "change removal"],
  ["What do I get if I run a.sh?", "command"],
  ["What happens if I run a.sh?", "question"],
  ["Rename f to g in a.py and in b.py, which uses it.", "change"],
  ["Going by a.csv, which row is last?", "question"],
  ["Ejecuta a.py.", "unclear"],
  ["`npm test` is red.", "change blamesCode"],
  ["test_a.py fails; fix the code, not the test.", "change blamesCode"],
  ["test_a.py fails, so update the test.", "change"],
  ["Add a test that fails for an empty list.", "change onlyAdds"],
  ["Run the tests, and tell me which fails.", "command"],
])("%s is read as: %s", (request, reading) => {
  const { kind, change, blamesCode } = intentOf(request);
  const marks = Object.entries({ onlyAdds: change.onlyAdds, removal: change.removal, blamesCode });
  expect([kind, ...marks.flatMap(([name, holds]) => (holds ? name : []))].join(" ")).toBe(reading);
});

test.each([
  ["Set the year to 2030 in both a.md and b.md.", "a.md b.md"],
  ["Rename a.py to b.py and update the import in c.py.", "c.py"],
  ["Add a function to a.py like the one in b.py.", ""],
  ["Add links to a.md and b.md in index.md.", ""],
  [`Update ${"order_service.py, ".repeat(12)}to use the logger.`, ""],
  ["Compare the ports in a.ini and b.ini.", ""],
])("%s has to change: %s", (request, files) => {
  expect(intentOf(request).change.targets.join(" ")).toBe(files);
});

test.each([
  ["Rename the function load to fetch in a.js.", "load fetch"],
  ["Can you rename `load()` in a.js to `fetch()`?", "load fetch"],
  ["In a.py, rename the variable w to width.", "w width"],
  ["rename the helper function f to g everywhere in this project", "f g"],
  ["Rename the Cart class to Basket and update its callers.", "Cart Basket"],
  ["The constant N in a.py should be called SIZE.", "N SIZE"],
  ['Replace every "a b" with "c d" in notes.md.', "a b c d"],
  ["Replace http:// with https:// in links.md.", "http:// https://"],
  ["`n` is a poor name, call it `size` in a.js", "n size"],
  ["The port is wrong, change it to 80.", undefined],
  ["Replace 3 with 4.", undefined],
  ["Rename getName to snake_case", undefined],
  ["Rename f to g in a.py, and update b.py, which calls it.", "f g"],
  ["Rename f to g in a.py and in b.py, which uses it.", "f g"],
  ["Rename data to rows in function f.", undefined],
  ["Rename size to width in src/.", undefined],
  ["Rename it to count.", undefined],
  ["Replace tabs with spaces in a.py.", undefined],
  ["Rename a.txt to b.txt.", undefined],
  ["Replace the loop with a call to sum.", undefined],
  ["Rename f to g and make it async.", undefined],
  ["Change the port to 80.", undefined],
])("%s renames %s", (request, pair) => {
  const renaming = renamingIn(request);
  expect(renaming && `${renaming.from} ${renaming.to}`).toBe(pair);
});

test("a renaming holds only text that the request holds", () => {
  const word = fc.constantFrom(
    "rename",
    "replace",
    "the",
    "function",
    "a",
    '"b c"',
    "to",
    "with",
    "in",
    "x.py",
    "(",
    ",",
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 9 }), (words) => {
      const request = `rename ${words.join(" ")}`;
      const { from = "", to = "" } = renamingIn(request) ?? {};
      expect([request.includes(from), request.includes(to)]).toEqual([true, true]);
    }),
    { seed: 5, numRuns: 500 },
  );
});
