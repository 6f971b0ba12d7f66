import { expect, test } from "vitest";
import { gistOf } from "../../src/steps/choices/failure.js";
import { memoryWorkspace } from "../../src/testing/index.js";
import { codingTools } from "../../src/tools/coding.js";
import { scripted } from "../support/agent.js";

const json = (name, input) => JSON.stringify({ name, arguments: input });
const block = (text) => `\`\`\`\n${text}\n\`\`\``;
const PROJECT = {
  "package.json": "{}\n",
  "size.py": "SIZE = 1\n",
  "test_size.py": "from size import SIZE\nassert SIZE == 3\n",
};

/** A small model that takes the first choice that it has, in a project whose commands pass once SIZE is 3. */
async function fix(request, drafts: string[], { files = PROJECT, prefers = "edit", ...options } = {}) {
  const commands = (_, project) => (project.text("size.py").includes("3") ? "ok" : { exitCode: 1, output: "not 3" });
  const workspace = memoryWorkspace(files, { commands });
  const [left, steps] = [[...drafts], []];
  const { session, model } = await scripted(
    ({ format }) => {
      if (!format) return block(left.shift());
      const choices = format.anyOf.map(({ properties }) => ({
        name: properties.name.const,
        ...properties.arguments.properties,
      }));
      const { name, path, command } =
        ["answer", prefers].flatMap((wanted) => choices.filter(({ name }) => name === wanted))[0] ?? choices[0];
      const held = (path ?? command)?.enum;
      steps.push([name, ...(held ?? [])].join(" "));
      return json(name, path ? { path: held[0] } : command ? { command: held[0] } : { text: "Done." });
    },
    { workspace, tools: codingTools(), ...options },
    { traits: { parameters: 1.7, schemas: true } },
  );
  return { outcome: await session.send(request), steps, workspace, requests: model.requests };
}

const RUN = "bash python3 -B test_size.py";

test("a failing test is run before and after each change, and is not itself changed", async () => {
  const { outcome, steps, requests } = await fix("test_size.py is failing.", ["SIZE = 2", "SIZE = 3"]);
  expect(steps).toEqual([RUN, "edit size.py", RUN, "edit size.py", RUN, "answer"]);
  expect(outcome.status).toBe("done");
  expect(requests[0].messages.at(-1).text).toContain("size.py (1 line)");
  expect(requests[2].messages.at(-1).text).toContain("not 3");
});

test("a test that still fails after three changes is no success", async () => {
  const { outcome, steps } = await fix("The tests are red.", ["SIZE = 4", "SIZE = 5", "SIZE = 6"]);
  expect([steps.length, outcome.status, outcome.reason]).toEqual([
    8,
    "incomplete",
    expect.stringContaining("still fails"),
  ]);
});

test("nothing is changed for a test that passes", async () => {
  const { steps } = await fix("`npm test` fails.", [], { files: { ...PROJECT, "size.py": "SIZE = 3\n" } });
  expect(new Set(steps)).toEqual(new Set(["bash npm test", "answer"]));
});

test("a script that crashes is run only if the model chooses to", async () => {
  const request = "python3 size.py crashes.";
  expect((await fix(request, ["SIZE = 3"])).steps).toEqual(["edit size.py", "answer"]);
  const run = "bash python3 size.py";
  expect((await fix(request, ["SIZE = 3"], { prefers: "bash" })).steps).toEqual([run, "write size.py", run, "answer"]);
});

test("of a fix for a failure, only the first changed block is kept", async () => {
  const files = { ...PROJECT, "size.py": "SIZE = 1\n\nNAME = 7\n" };
  const { workspace } = await fix("test_size.py fails.", ["SIZE = 3\n\nNAME = 8"], { files });
  expect(workspace.text("size.py")).toBe("SIZE = 3\n\nNAME = 7\n");
});

test("a fix for a failure may make a function much shorter", async () => {
  const long = "def size(parts):\n    total = 0\n    for part in parts:\n        total = part\n    return total\n";
  const short = "def size(parts):\n    return 3";
  const { workspace } = await fix("test_size.py fails.", [short], { files: { ...PROJECT, "size.py": long } });
  expect(workspace.text("size.py")).toBe(`${short}\n`);
});

test("a file is renamed before what uses it is updated", async () => {
  const { steps } = await fix("Rename size.py to area.py and update the import in test_size.py.", []);
  expect(steps[0]).toBe("bash mv size.py area.py");
});

test("the tests are run in their usual way", async () => {
  expect((await fix("Run the tests and tell me which fails.", [])).steps).toEqual([RUN, "answer"]);
});

test("a syntax error is looked for in the data that a script reads", async () => {
  const files = { "a.js": 'require("./b.json");\n', "b.json": '{\n  "a": 1\n  "b": 2\n}\n' };
  const { workspace } = await fix("a.js dies with a JSON SyntaxError, fix it.", [], { files });
  expect(JSON.parse(workspace.text("b.json"))).toEqual({ a: 1, b: 2 });
});

test("nothing follows a deletion that has worked", async () => {
  const workspace = memoryWorkspace({ "a.bak": "" }, { commands: () => "" });
  const script = [json("bash", { command: "rm a.bak" }), json("answer", { text: "Done." })];
  const traits = { parameters: 1.7, schemas: true };
  const { session, model } = await scripted(script, { workspace, tools: codingTools() }, { traits });
  await session.send("Get rid of the .bak file.");
  expect(model.requests[1].format.anyOf.map(({ properties }) => properties.name.const)).toEqual(["answer"]);
});

test("every file that is listed has to change", async () => {
  const files = { "a.ini": "year = 1\n", "b.ini": "year = 1\n" };
  const request = "Set the year to 2 in a.ini and b.ini.";
  expect((await fix(request, ["year = 2", "year = 2"], { files })).steps).toEqual([
    "edit a.ini b.ini",
    "edit b.ini",
    "answer",
  ]);
  const { outcome } = await fix(request, ["year = 2", ...Array(3).fill("year = 1")], { files });
  expect([outcome.status, outcome.reason]).toEqual(["incomplete", expect.stringContaining("did not")]);
});

test("the gist of a failure has no frames of the runtime, and short paths", () => {
  const output = `node:assert:90\n  ^\n\nAssertionError: 1 == 2\n    at run (/my/shop/a.js:8:8)\n    at load (node:internal/cjs:1:1)\n\nNode.js v20.19.0`;
  expect(gistOf(output, "/my/shop")).toBe("AssertionError: 1 == 2\n    at run (a.js:8:8)");
});
