import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { editsBetween } from "../../src/steps/drafts/edits.js";
import { memoryWorkspace } from "../../src/testing/index.js";
import { codingTools } from "../../src/tools/coding.js";
import { expectValid, scripted } from "../support/agent.js";

const json = (name, input) => JSON.stringify({ name, arguments: input });
const block = (text) => `\`\`\`\n${text}\n\`\`\``;
const FILLER = Array.from({ length: 30 }, (_, n) => `def step${n}():\n    return ${n}\n\n\n`).join("");

/** A small model that chooses to edit while it must, sends these drafts in turn, and then answers. */
async function change(files, request, drafts: string[] = [], options = {}) {
  const workspace = memoryWorkspace(files);
  const left = [...drafts];
  const { session, model, events } = await scripted(
    ({ format }) => {
      if (!format) return left.shift() ?? "I cannot.";
      const names = format.anyOf.map(({ properties }) => properties.name.const);
      const { path } = format.anyOf[0].properties.arguments.properties;
      if (names.includes("answer")) return json("answer", { text: "Done." });
      return json("edit", { path: path.enum[0] });
    },
    { workspace, tools: codingTools(), ...options },
    { traits: { parameters: 1.7, schemas: true } },
  );
  const outcome = await session.send(request);
  const asked = model.requests.filter(({ format }) => !format);
  const after = Object.fromEntries(Object.keys(files).map((path) => [path, workspace.text(path)]));
  return { outcome, asked, after, events, requests: model.requests };
}

test("a change is asked for as a code block, after the cached conversation, and is stored as an ordinary edit", async () => {
  const { outcome, after, requests, events } = await change(
    { "a.ini": "port = 1\nhost = a\n" },
    "Set port to 2 in a.ini.",
    [block("port  = 2\nhost = a")],
  );
  const [first, draft, last] = requests;
  expect([outcome.status, after["a.ini"]]).toEqual(["done", "port = 2\nhost = a\n"]);
  expect([draft.system, draft.messages.slice(0, first.messages.length)]).toEqual([first.system, first.messages]);
  expectValid(draft.messages);
  expect(last.messages.at(-2).text).toBe(
    json("edit", { path: "a.ini", old_string: "port = 1", new_string: "port = 2" }),
  );
  expect(events.flatMap((event) => (event.type === "delta" ? event.text : [])).join("")).toBe("Done.");
});

test("a byte order mark and CRLF survive", async () => {
  const { after } = await change({ "a.txt": "\ufeffone\r\ntwo\r\n" }, "Add three to a.txt.", [
    block("one\ntwo\nthree"),
  ]);
  expect(after["a.txt"]).toBe("\ufeffone\r\ntwo\r\nthree\r\n");
});

describe("in a long file, only a passage is sent", () => {
  const list = Array.from({ length: 60 }, (_, n) => `item${n}\n`).join("");
  const services = Array.from({ length: 20 }, (_, n) => `  app${n}:\n    port: 80\n`).join("");
  test.each([
    [
      "a.py",
      `${FILLER}def fee(x):\n    return x + 1\n\n\n${FILLER}`,
      "fee in a.py should double x.",
      "def fee(x):\n    return x + 1",
      "x + 1",
      "x * 2",
    ],
    [
      "a.py",
      `${FILLER}def fee(x):\n    return x + 1\n`,
      "Fix line 122 of a.py.",
      "def fee(x):\n    return x + 1",
      "x + 1",
      "x * 2",
    ],
    ["a.yaml", `services:\n${services}`, "Set the port of app7 to 81 in a.yaml.", "app7:\n  port: 80", "80", "81"],
    [
      "a.md",
      `# Log\n\n## Next\n\n- a\n\n## Old\n\n${list}`,
      "Add b under Next in a.md.",
      "## Next\n\n- a",
      "- a",
      "- a\n- b",
    ],
  ])("%s", async (path, text, request, passage, from, to) => {
    const { asked, after } = await change({ [path]: text }, request, [block(passage.replace(from, to))]);
    expect(asked[0].messages.at(-1).text).toContain(block(passage));
    const at = text.indexOf(from, text.indexOf(passage.split("\n")[0]));
    expect(after[path]).toBe(text.slice(0, at) + to + text.slice(at + from.length));
  });

  test("an addition to a flat list goes at its end", async () => {
    const { after } = await change({ "a.txt": list }, "Add last to a.txt.", [block("item59\nlast")]);
    expect(after["a.txt"]).toBe(`${list}last\n`);
  });
});

test.each([
  ["no change", "a.py", "x = 1\n", "Fix a.py.", "x  = 1", "x = 2"],
  ["the sample in it", "a.py", "x = 1\n", "Add y to a.py.", "def size():\n    return 3", "x = 1\ny = 2"],
  [
    "another file's text",
    "a.py",
    "import os\ndef load(path):\n    return os.stat(path)\n",
    "Fix a.py.",
    "def divide(a, b):\n    if b == 0:\n        raise ValueError(b)\n    a / b",
    "import os\ndef load(path):\n    return os.lstat(path)",
  ],
  ["a name from the example", "a.py", "x = 1\n", "Fix a.py.", "x = kite.size", "x = 2"],
  ["a function gone", "a.py", "def f():\n    g(1)\n", "Fix a.py.", "def h():\n    g(2)", "def f():\n    g(2)"],
  [
    "other indents only",
    "a.css",
    "a {\n  top: 0;\n}\n",
    "Make the top auto in a.css.",
    "a {\n      top: 0;\n}",
    "a {\n  top: auto;\n}",
  ],
  [
    "a needless else only",
    "a.py",
    "if a:\n    return 1\nif b:\n    go()\n",
    "Fix a.py.",
    "if a:\n    return 1\nelif b:\n    go()",
    "if a:\n    return 1\nif c:\n    go()",
  ],
  [
    "another colour than the one asked for",
    "a.css",
    "top: #111;\n",
    "Make the top #2e7d32 in a.css.",
    "top: green;",
    "top: #2e7d32;",
  ],
  ["a broken module", "a.mjs", "export const a = 1;\n", "Fix a.mjs.", "export const a = 2 3;", "export const a = 2;"],
  ["more spaces only", "a.sh", 'A = 1\necho "($A)"\n', "Fix a.sh.", 'A = 1\necho "( $A )"', 'A=1\necho "($A)"'],
  [
    "a used import gone",
    "a.py",
    "import os\nimport re\nos.go()\n",
    "Fix a.py.",
    "import re\nos.go(re)",
    "import os\nos.go()",
  ],
  ["only a comment", "a.py", "x = 1\n", "Fix a.py.", "x = 1  # fixed", "x = 2"],
  ["broken JSON", "a.json", '{"a": 1}\n', "Set a to 2 in a.json.", '{"a": 2', '{"a": 2}'],
  ["broken YAML", "a.yaml", "a: 1\n", "Set a to 2 in a.yaml.", "a: 2: 3", "a: 2"],
  ["broken TOML", "a.toml", "a = 1\n", "Set a to x in a.toml.", "a = x", 'a = "x"'],
  ["broken JavaScript", "a.js", "f(1);\n", "Pass 2 too in a.js, it is wrong.", "f(1 2);", "f(1, 2);"],
  ["an open bracket", "a.rs", "f(1);\n", "Fix a.rs.", "f(2;", "f(2);"],
  ["another value than the one asked for", "a.ini", "a = 1\n", "Set a to 20 in a.ini.", "a = 2", "a = 20"],
  [
    "other words than those quoted",
    "a.txt",
    "Hi you\n",
    'Change Hi to "Good day" in a.txt.',
    "Hello you",
    "Good day you",
  ],
  [
    "an addition that replaces",
    "a.py",
    "use(aaa, bbb, ccc, ddd)\n",
    "Add eee to a.py.",
    "use(aaa, bbb, ccc, eee)",
    "use(aaa, bbb, ccc, ddd, eee)",
  ],
])("a draft with %s is asked for again, alone", async (_, path, text, request, bad, good) => {
  const { asked, after } = await change({ [path]: text }, request, [block(bad), block(good)]);
  expect([after[path], asked[1].messages.length]).toEqual([`${good}\n`, 1]);
});

test.each([
  [
    "a.css",
    "a {\n  top: 0;\n  left: 1px;\n  color: red;\n}\n",
    "Make the top auto in a.css.",
    block("a {\n  top: auto;\n}"),
    "top: 0",
    "top: auto",
  ],
  ["a.json", '{\n  "a": 1,\n  "b": 2,\n  "c": 3\n}\n', "Set b to 5 in a.json.", '{"a":1,"b":5}', "2", "5"],
  [
    "a.js",
    "function a(n) {\n  go(n);\n}\n\nexport function b() {\n  stop();\n}\n",
    "I forgot to export a in a.js.",
    "export function a(n) {\n  go(n);\n}",
    "function a",
    "export function a",
  ],
])("an excerpt of %s is laid over the file, fenced or not", async (path, text, request, reply, from, to) => {
  const { asked, after } = await change({ [path]: text }, request, [reply]);
  expect([asked.length, after[path]]).toEqual([1, text.replace(from, to)]);
});

test.each([
  [
    "a.csv",
    "fig,2.75,no\npear,1.10,no\n",
    "figs are 3.25 now, update a.csv",
    "fig,3.25,yes\npear,1.10,no",
    "fig,3.25,no\npear,1.10,no\n",
  ],
  ["a.md", "Run it now.\n", "Append Thanks to a.md.", "Run it now\nThanks", "Run it now.\nThanks\n"],
  ["a.csv", "fig,2.75,no\n", "In a.csv make the fig 3.25 and vegan.", "fig,3.25,yes", "fig,3.25,yes\n"],
])("in %s, only what was asked for changes: %j", async (path, text, request, draft, wanted) => {
  expect((await change({ [path]: text }, request, [block(draft)])).after[path]).toBe(wanted);
});

test("a changed line that is sent alone takes the old one's place", async () => {
  const text = "# Title\n\nalpha beta\n\nThe last words are here\n";
  const { after } = await change({ "a.md": text }, "Change alpha to gamma in a.md.", [block("gamma beta")]);
  expect(after["a.md"]).toBe(text.replace("alpha", "gamma"));
});

test("a part of a function that is sent alone is not put at the end of the file", async () => {
  const files = { "a.py": "def greet():\n    go()\n" };
  expect((await change(files, "Add a docstring to greet in a.py.", [block('"""Says hello."""')])).after).toEqual(files);
});

test("lines that only change places are not doubled", async () => {
  const { after } = await change({ "a.txt": "fig\nant\nbee\n" }, "Change a.txt to be sorted.", [
    block("ant\nbee\nfig"),
  ]);
  expect(after["a.txt"]).toBe("ant\nbee\nfig\n");
});

test("of two like sections only the one that is meant is sent, with the request as a plain order", async () => {
  const request = "Would you set the wait of bee to 9 in a.ini (the ant one stays)?";
  const { asked, after } = await change({ "a.ini": "[ant]\nwait = 1\n\n[bee]\nwait = 1\n" }, request, [
    block("[bee]\nwait = 9"),
  ]);
  expect(asked[0].messages.at(-1).text).toContain(`${block("[bee]\nwait = 1")}\n\nset the wait`);
  expect(after["a.ini"]).toBe("[ant]\nwait = 1\n\n[bee]\nwait = 9\n");
});

test("a missing comma in JSON needs no draft", async () => {
  const { asked, after } = await change({ "a.json": '{\n  "a": 1\n  "b": 2\n}\n' }, "a.json won't parse.");
  expect([asked.length, after["a.json"]]).toEqual([0, '{\n  "a": 1,\n  "b": 2\n}\n']);
});

test("the last try is on the line that holds the request's number", async () => {
  const text = "def fare(age):\n    if age > 65:\n        return SENIOR\n    return ADULT\n";
  const drafts = [block(text), block(text), block("if age >= 65:\n    return SENIOR")];
  const { after } = await change({ "a.py": text }, "In a.py, 65 should get the senior fare too.", drafts);
  expect(after["a.py"]).toBe(text.replace(">", ">="));
});

test("a type is not sent without its functions", async () => {
  const text = "type Tally struct {\n\tSum int\n}\n\nfunc (t Tally) Up() {\n}\n";
  const { asked } = await change({ "a.go": text }, "The Sum in a.go is wrong.");
  expect(asked[1].messages[0].text).toContain("func (t Tally)");
});

test("when no draft will do, the file is left alone and the run is incomplete", async () => {
  const { outcome, asked, after } = await change({ "a.py": "a = 1\n" }, "Fix a.py.", Array(4).fill(block("a = 1")));
  expect([asked.length, after["a.py"]]).toEqual([4, "a = 1\n"]);
  expect(outcome).toMatchObject({
    status: "incomplete",
    limit: "stall",
    reason: expect.stringContaining("changed nothing"),
  });
});

test("a file that may no longer be read is not sent for a draft", async () => {
  let isOpen = true;
  const guardrails = [({ effects }) => (isOpen || !effects.some(({ kind }) => kind === "read") ? undefined : "closed")];
  const workspace = memoryWorkspace({ "a.ini": "port = 1\n" });
  const answer = json("answer", { text: "Done." });
  const script = (_, index) => (index === 1 ? json("edit", { path: "a.ini" }) : answer);
  const traits = { parameters: 1.7, schemas: true };
  const { session, model } = await scripted(script, { workspace, tools: codingTools(), guardrails }, { traits });
  await session.send("Explain a.ini.");
  isOpen = false;
  await workspace.write("a.ini", new TextEncoder().encode("port = 1\nkey = walnut\n"));
  await session.send("Set port to 2.");
  expect(JSON.stringify(model.requests)).not.toContain("walnut");
});

test("a question about a long file comes with the row that it singles out", async () => {
  const rows = Array.from({ length: 30 }, (_, n) => `${100 + n},owner${n}\n`).join("");
  const { requests } = await change({ "a.csv": `id,name\n${rows}` }, "What name has id 117 in a.csv?");
  expect(requests[0].messages.at(-1).text).toContain("From a.csv:\nid,name\n117,owner17\n\nWhat name");
});

test("a line that a question singles out comes with its heading", async () => {
  const { requests } = await change({ "a.md": "## 2\n\n- maps\n\n## 1\n\n- login\n" }, "When did maps come, in a.md?");
  expect(requests[0].messages.at(-1).text).toContain("From a.md:\n## 2\n- maps\n");
});

test("drafts count against the budget", async () => {
  const { outcome, requests } = await change({ "a.py": "a = 1\n" }, "Fix a.py.", [], { budget: { maxTurns: 2 } });
  expect([outcome.limit, requests.length]).toEqual(["maxTurns", 2]);
});

test("a draft is shown what the gate printed", async () => {
  const completion = { verify: ({ number }) => number > 1 || "expected 3" };
  const workspace = memoryWorkspace({ "a.py": "a = 1\n" });
  const [choose, answer] = [json("edit", { path: "a.py" }), json("answer", { text: "Done." })];
  const script = [choose, block("a = 2"), answer, choose, block("a = 3"), answer];
  const traits = { parameters: 1.7, schemas: true };
  const { session, last } = await scripted(script, { workspace, tools: codingTools(), completion }, { traits });
  await session.send("Fix a.py.");
  expect([last(4), workspace.text("a.py")]).toEqual([expect.stringContaining("expected 3"), "a = 3\n"]);
});

describe("a removal that the request's words single out needs no draft", () => {
  test.each([
    ["a.json", '{\n  "a": 1,\n  "old": 2\n}\n', "Drop the old key from a.json.", '{\n  "a": 1\n}\n'],
    [
      "a.py",
      "@tag\ndef old():\n    pass\n\n\ndef new():\n    pass\n",
      "Remove old from a.py.",
      "def new():\n    pass\n",
    ],
    ["a.py", "def new():\n    pass\n\n\ndef old():\n    pass\n", "Remove old from a.py.", "def new():\n    pass\n"],
    ["a.js", "a();\n\nfunction old() {\n  b();\n}\n\nc();\n", "Delete the function old in a.js.", "a();\n\nc();\n"],
    ["a.md", "# A\n\n## Old\n\nx\n\n## New\n\ny\n", "Remove the Old section from a.md.", "# A\n\n## New\n\ny\n"],
    ["a.yaml", "tools:\n  - ant\n  - bee\n", "We do not use bee, so drop it from the tools.", "tools:\n  - ant\n"],
    ["a.js", "a();\nconsole.log(1, 2);\n", "Remove the console.log line from a.js.", "a();\n"],
    ["a.csv", "name,age\nant,1\nbee,2\n", "The ant left, so delete its row from a.csv.", "name,age\nbee,2\n"],
    ["a.js", "trace(1);\na();\ntrace(2);\n", "Remove all the trace calls in a.js.", "a();\n"],
  ])("%s: %j", async (path, text, request, wanted) => {
    const { asked, after } = await change({ [path]: text }, request);
    expect([asked.length, after[path]]).toEqual([0, wanted]);
  });

  test.each([
    ["one of a list", 'kinds = ["fig", "pear"]\nsize = 1\n', "Remove pear from a.py."],
    ["one of two alike", "trace(1)\nsize = 1\ntrace(2)\n", "Remove the trace call from a.py."],
    ["a part of a line", "def f(size):\n    pass\n\nf()\n", "Remove the size parameter in a.py."],
    ["what is to stay", "size = 1\nname = 2\nkind = 3\n", "Remove everything except size from a.py."],
    ["a keyword", "async def load():\n    pass\n\nx = 1\n", "Remove async from load in a.py."],
    ["a docstring", 'def load():\n    "Reads."\n\nx = 1\n', "Remove the load function's docstring in a.py."],
    ["a comment that is not there", "def load():\n    pass\n\nx = 1\n", "Remove the load comment in a.py."],
    ["a word on a line", 'title = "Tool (beta)"\nx = 1\n', 'Remove "(beta)" from a.py.'],
    ["another's name", "John = 1\nx = 1\n", "Remove the John Smith line from a.py."],
    ["another old thing", "def old_parser():\n    pass\n\nx = 1\n", "Remove the old logging function from a.py."],
    [
      "those of one function",
      "def load():\n    print(1)\n\ndef save():\n    print(2)\n",
      "Remove the print calls from save in a.py.",
    ],
    ["what is unused", "import os\n\nos.x()\n", "Remove all unused imports in a.py."],
    ["a neighbour", "# old\nsize = 1\nname = 2\n", "Remove the comment above size in a.py."],
    [
      "a part of a block",
      "def total():\n    check()\n    return 1\n\ntop = 1\n",
      "Remove the validation from total in a.py.",
    ],
  ])("but %s is left to the model", async (_, text, request) => {
    const { asked, after } = await change({ "a.py": text }, request);
    expect([asked.length, after["a.py"]]).toEqual([3, text]);
  });
});

describe("a renaming", () => {
  const files = { "a.py": 'size = 1\nsizes = [size]\nprint(f"size is {size}")\n', "b.py": "from a import size\n" };
  const renamed = 'width = 1\nsizes = [width]\nprint(f"size is {width}")\n';

  test("spares longer names, messages and the files that were not named", async () => {
    const { asked, after } = await change(files, "Rename size to width in a.py.");
    expect([asked.length, after]).toEqual([0, { ...files, "a.py": renamed }]);
  });

  test("goes through the project before the model may answer", async () => {
    const { after, requests } = await change(files, "Rename size to width everywhere.");
    expect(requests.at(-1).format.anyOf.map(({ properties }) => properties.name.const)).toEqual(["answer"]);
    expect(after).toEqual({ "a.py": renamed, "b.py": "from a import width\n" });
  });

  test("of a variable spares a property of the same name", async () => {
    const { after } = await change(
      { "a.js": "const name = user.name;\n" },
      "Rename the variable name to title in a.js.",
    );
    expect(after["a.js"]).toBe("const title = user.name;\n");
  });

  test("is tried once when it is refused", async () => {
    const { after, events } = await change(files, "Rename size to width in a.py.", [], { readOnly: true });
    expect([after, events.filter(({ type }) => type === "result").length]).toEqual([files, 1]);
  });

  test("takes the new text as it stands", async () => {
    expect((await change({ "a.md": "5 USD\n" }, "Replace USD with $& in a.md.")).after["a.md"]).toBe("5 $&\n");
  });
});

test("the edits between two texts each fit one place, and give the second", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", "  a", "", "}"), { minLength: 1 })
    .map((lines) => `x\n${lines.join("\n")}`);
  fc.assert(
    fc.property(text, text, (before, after) => {
      const result = editsBetween("f", before, after).reduce((now, { arguments: { old_string, new_string } }) => {
        expect(now.indexOf(old_string)).toBe(now.lastIndexOf(old_string));
        return now.replace(old_string, () => new_string);
      }, before);
      expect(result).toBe(after);
    }),
    { seed: 5, numRuns: 500 },
  );
});
