import fc from "fast-check";
import { expect, test } from "vitest";
import { renamingIn } from "../../src/steps/drafts/renaming.js";
import { asksForCommand, asksToAdd, asksToBeTold, impliesChange, removalIn } from "../../src/steps/slips/requests.js";

const KINDS = [asksForCommand, removalIn, asksToAdd, asksToBeTold, impliesChange];

test.each([
  ["Could you add a test script to package.json?", "asksToAdd impliesChange"],
  ["We sell in Spain now, so add ES to the list.", "asksToAdd impliesChange"],
  ["Add a retry and remove the sleep.", "impliesChange"],
  ["Take the print out of a.py.", "removalIn impliesChange"],
  ["Remove the console.log line from a.js.", "removalIn impliesChange"],
  ["Remove old.js from the list in build.toml.", "removalIn impliesChange"],
  ["Can you delete the .tmp files?", "asksForCommand removalIn impliesChange"],
  ["Please make a copy of a.txt called b.txt", "asksForCommand impliesChange"],
  ["Move the function load into a new file.", "impliesChange"],
  ["total in cart.py should include tax.", "impliesChange"],
  ["a.json won't parse.", "impliesChange"],
  ["Why does a.py fail?", "asksToBeTold"],
  ["How do I remove a key from a.json?", "asksToBeTold"],
  ["Can you tell me what is wrong in a.py?", "asksToBeTold"],
  ["Would you run a.py and tell me if it fails?", "asksForCommand asksToBeTold"],
  ["Don't change a.py.", ""],
  ["Should I go ahead and remove save from a.py?", "asksToBeTold"],
  ["Can a.py throw an error?", "asksToBeTold"],
  ["If save is unused, remove it from a.py.", ""],
  ["In a.py, don't touch load, and please do not go and delete save.", ""],
  ["Don't change anything. I think a.py has a bug.", ""],
  ["Thanks, the bug in a.py is gone now.", ""],
  ["Give an overview of a.py.", ""],
  ["When the path is empty, return None in a.py.", ""],
  ["Why does a.py crash? Please sort it out.", ""],
  ["What I want is a docstring on load, can you add one?", "asksToAdd impliesChange"],
  ["Remove console.log in a.js.", "removalIn impliesChange"],
  ["a.py has a stray print, remove it.", "removalIn impliesChange"],
  ["a.md belongs in the old folder.", "asksForCommand impliesChange"],
  ["Save the output of a.sh in b.txt.", "asksForCommand impliesChange"],
  ["Thanks!", ""],
])("%s is read as: %s", (request, kinds) => {
  expect(KINDS.flatMap((kind) => (kind(request) ? kind.name : [])).join(" ")).toBe(kinds);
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
