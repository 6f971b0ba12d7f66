import fc from "fast-check";
import { expect, test } from "vitest";
import { faithfulRewrite } from "../../src/steps/drafts/mend.js";
import { intentOf } from "../../src/steps/intent/intent.js";

const mended = (before, written, request) => faithfulRewrite(before, written, intentOf(request));

const JSON_FILE = '{\n  "name": "shop",\n  "size": 3,\n  "open": true\n}\n';
const PYTHON = "def one():\n    return 1\n\n\ndef two():\n    return 3\n";
const SCRIPT =
  'const fs = require("fs");\n\nfunction load(file) {\n  trace(file);\n  return read(file);\n}\n\nmodule.exports = { load };\n';

test.each([
  ["joined lines", JSON_FILE, '{"name": "shop","size": 4,"open": true}', JSON_FILE.replace("3", "4")],
  ["doubled spaces", JSON_FILE, '{   "name":  "shop",   "size":  4,   "open":  true }', JSON_FILE.replace("3", "4")],
  ["lost blank lines", PYTHON, "def one():\n    return 1\n\ndef two():\n    return 2", PYTHON.replace("3", "2")],
  ["copied line numbers", "a = 1\nb = 2\n", "1: a = 1\n2: b = 5", "a = 1\nb = 5\n"],
  ["lost ends", SCRIPT, "function load(file) {\n  return read(file);\n}", SCRIPT.replace("  trace(file);\n", "")],
  ["a copy with no change", PYTHON, PYTHON.replace("\n\n\n", "\n\n").trim(), PYTHON],
  ["a copy with only a doubled space", PYTHON, PYTHON.replace("return 1", "return  1"), PYTHON],
  ["one line for the whole", "low = 1\nmid = 2\nhigh = 3\n", "mid  = 7\n", "low = 1\nmid = 7\nhigh = 3\n"],
  ["a removed line", "a\nb\nc\nd\n", "a\nc\nd", "a\nc\nd\n"],
  [
    "spaces for tabs",
    "if a {\n\tif b {\n\t\tgo(1)\n\t}\n}\n",
    "if a {\n    if b {\n        go(2)\n    }\n}",
    "if a {\n\tif b {\n\t\tgo(2)\n\t}\n}\n",
  ],
  ["a lost start with no other change", SCRIPT, SCRIPT.slice(SCRIPT.indexOf("function")), SCRIPT],
  ["one space too many", "to:\n  - a\n  - b\n", "to:\n   - a\n   - b\n   - c", "to:\n  - a\n  - b\n  - c\n"],
  ["wider indents", "a {\n  b(1)\n  c()\n}\n", "a {\n    b(2)\n    c()\n}", "a {\n  b(2)\n  c()\n}\n"],
  ["CRLF", "a = 1\r\nb = 2\r\n", "a = 1\nb = 5", "a = 1\r\nb = 5\r\n"],
])("mends %s", (_, before, written, after) => {
  expect(mended(before, written, "Change it.")).toBe(after);
});

test.each([
  ["an added function", PYTHON, `${PYTHON}\n\ndef six():\n    return 6\n`, "Add six."],
  ["an added first line", PYTHON, `import os\n\n${PYTHON}`, "Import os."],
  ["a new block", "def f(x):\n    go(x)\n    end()\n", "def f(x):\n    if x:\n        go(x)\n    end()\n", "Guard it."],
  [
    "a line moved out of its block",
    "for x in y:\n    go(x)\n    end()\n",
    "for x in y:\n    go(x)\nend()\n",
    "End once.",
  ],
  ["a new string", 'def f(a, b):\n    name = a + " " + b\n', 'def f(a, b):\n    return f"{a} {b}"\n', "Return it."],
  [
    "a new line that shares a word with the next",
    "def f(tag, tags=[]):\n    tags.append(tag)\n    return tags\n",
    "def f(tag, tags=None):\n    if tags is None:\n        tags = []\n    tags.append(tag)\n    return tags\n",
    "Fix it.",
  ],
  ["a removed space", "low = 1\nhigh = 2\n", "low=3\nhigh = 2\n", "Fix it."],
  ["a space inside a string", 'say("ab,cd")\n', 'say("ab, cd")\n', "Tidy the message."],
  ["a removal that is the only change", PYTHON, "def one():\n    return 1\n", "Drop the broken function."],
  ["a removed first line", "a = 1\nb = 2\nc = 3\n", "b = 2\nc = 3\n", "Remove a."],
  ["a removal that the request names", PYTHON, "def one():\n    return 0\n", "Drop two, and return 0."],
  ["a layout that was asked for", JSON_FILE, '{"name":"shop","size":3,"open":true}', "Minify it."],
  ["a last line that is all new", "size: 1\ncolour: blue\n", "size: 1\nshade: red\n", "Change it."],
  ["another text", PYTHON, "print(7)\n", "Replace it."],
])("keeps %s", (_, before, written, request) => {
  expect(mended(before, written, request)).toBe(written);
});

test.each([
  ["def six():\n    return 6", `${PYTHON}def six():\n    return 6\n`],
  ["import os", `import os\n${PYTHON}`],
])("an addition that is sent alone joins the file: %j", (written, after) => {
  expect(mended(PYTHON, written, "Add it to a.py.")).toBe(after);
});

test("new text takes the letter case in which the request quotes it", () => {
  expect(mended("label = Go\n", "label = Buy Now", 'It should say "Buy now".')).toBe("label = Buy now\n");
});

test("an import that is sent alone as a fix joins the file", () => {
  expect(mended(PYTHON, "import os", "Fix the NameError.")).toBe(`import os\n${PYTHON}`);
});

test("an addition gets back the function that it left out and still exports", () => {
  const [one, two] = ["function one(value) {\n  return value;\n}\n\n", "function two(value) {\n  return 2;\n}\n\n"];
  const exported = "module.exports = { one, two };\n";
  expect(mended(`${one}module.exports = { one };\n`, two + exported, "Add two.")).toBe(one + two + exported);
});

test("a function that the request merely mentions is not lost", () => {
  const written = "def two():\n    return 2\n";
  expect(mended(PYTHON, written, "Fix two to work like one, the first.")).toBe(PYTHON.replace("3", "2"));
});

test("mending white space never joins or splits a word", () => {
  const text = fc
    .array(fc.constantFrom("a", "bb", "=", "(", " ", "  ", "\n ", "\t"), { size: "medium" })
    .map((parts) => parts.join(""));
  const words = (written) => written.match(/\w+|\S/g);
  fc.assert(
    fc.property(text, text, text, text, (head, from, to, tail) => {
      expect(words(mended(head + from + tail, head + to + tail, "Change only that."))).toEqual(words(head + to + tail));
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("a well spaced copy with lines added or changed is kept as it is", () => {
  const line = fc.constantFrom("a = b", "b = f(a)", 'say("a b")', "if a is b:", "a.add(b)", "return a, b", "b = []");
  const lines = fc.array(line, { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(lines, lines, lines, lines, (head, from, to, tail) => {
      const [before, written] = [from, to].map((middle) => `${[...head, ...middle, ...tail].join("\n")}\n`);
      expect(mended(before, written, "Change only that.")).toBe(written);
    }),
    { seed: 5, numRuns: 500 },
  );
});
