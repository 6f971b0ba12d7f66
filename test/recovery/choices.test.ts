import { expect, test } from "vitest";
import { call, memoryWorkspace } from "../../src/testing/index.js";
import { codingTools } from "../../src/tools/coding.js";
import { scripted } from "../support/agent.js";

const FILES = {
  "app.ini": "port = 1\n\n\nhost = a\n",
  "lib/long.py": `MAX_SIZE = 1\n${"pass\n".repeat(200)}`,
  "lib/use.py": "MAX_SIZE\nONLY_HERE = 2\n",
};
const json = (name, input) => JSON.stringify({ name, arguments: input });

async function play(request, script, parameters = 1.7) {
  const workspace = memoryWorkspace({ ...FILES, ...(request.includes("test_use") && { "test_use.py": "use()\n" }) });
  const traits = { parameters, schemas: true };
  const { session, model } = await scripted(
    (_, index) => script[index] ?? "It already is.",
    { workspace, tools: codingTools(), toolMode: "constrained" },
    { traits },
  );
  const outcome = await session.send(request);
  /** For each request, what the schema allows: each tool, with its paths where they are fixed. */
  const allowed = model.requests.map(({ format }) =>
    format?.anyOf.map(({ properties: { name, arguments: input } }) =>
      [name.const, input.properties.path?.enum ?? []].flat().join(" "),
    ),
  );
  return { outcome, allowed, workspace, requests: model.requests };
}

test("an order must be tried before it is answered, and its file then sits out a turn", async () => {
  const rewrite = json("edit", { path: "app.ini", content: "port  = 2\nhost = a" });
  const { outcome, allowed, workspace, requests } = await play("Set the port in app.ini to 2.", [
    rewrite,
    json("answer", { text: "Done." }),
  ]);
  expect(allowed[0]).toEqual(["write app.ini", "edit app.ini"]);
  expect(allowed[1]).toEqual(["read app.ini lib/long.py lib/use.py . lib", "bash", "grep", "answer"]);
  expect(new TextDecoder().decode(await workspace.read("app.ini"))).toBe("port = 2\n\n\nhost = a\n");
  expect([outcome.text, requests[1].system]).toEqual(["Done.", requests[0].system]);
});

test.each([
  ["Set the size in lib/long.py to 2.", "edit lib/long.py", "answer"],
  ["Create new.txt.", "write new.txt", "answer"],
  ["Which file is the longest?", "bash", "answer"],
  ["Rename app.ini to web.ini.", "bash", "grep"],
  ["Sort app.ini and save it in new.ini.", "write new.ini", "edit app.ini"],
  ['Replace "host" with name in app.ini.', "edit app.ini", "bash"],
  ["Which file sets the colour?", "grep", "read app.ini lib/long.py lib/use.py . lib"],
  ["Which file sets the port?", "answer", "grep"],
  ["What is the port in app.ini?", "answer", "bash"],
  ["How many lines has app.ini?", "bash", "write app.ini"],
  ["Create new.txt in lib.", "write lib/new.txt", "write new.txt"],
  ["Make a folder called art with an empty file a.svg in it.", "write art/a.svg", "answer"],
  ["Create a .gitignore for Python.", "write .gitignore", "answer"],
  ["`python3 lib/use.py` fails. Fix the port in app.ini.", "edit app.ini", "write python3 lib/use.py"],
  ["`python3 test_use.py` fails. Fix it.", "bash", "edit test_use.py"],
  ["Add new.txt to app.ini.", "edit app.ini", "write new.txt"],
  ["The port in app.ini should be 2.", "edit app.ini", "answer"],
  ["Add a plain 404.html with a link back to app.ini.", "write 404.html", "edit app.ini"],
  ["Make me a script called go.sh that prints 3.", "write go.sh", "bash"],
  ["Run lib/use.py, but don't change anything.", "bash", "answer"],
  ["Put ONLY_HERE=3 in the app ini file.", "edit app.ini", "edit lib/use.py"],
  ["Hello!", "answer", "edit app.ini"],
])("%s allows %s, and not %s", async (request, yes, no) => {
  const [first] = (await play(request, [])).allowed;
  expect([first.includes(yes), first.includes(no)]).toEqual([true, false]);
});

test("a write that changes nothing is no success", async () => {
  const copy = json("write", { path: "app.ini", content: FILES["app.ini"] });
  const { outcome } = await play("The port in app.ini should be 2.", [copy]);
  expect(outcome).toMatchObject({ status: "incomplete", limit: "stall" });
});

test.each([
  ["Copy app.ini to old/app.ini.", "cp app.ini old/", "mkdir -p old && cp app.ini old/"],
  ["Move app.ini into a new folder called old.", "mv app.ini old", "mkdir -p old && mv app.ini old"],
  ["Move app.ini into the lib folder.", "mv app.ini lib", "mv app.ini lib"],
  ["Rename lib to old/.", "mv lib old", "mv lib old"],
])("for %s, %s runs as %s", async (request, command, run) => {
  const { requests } = await play(request, [json("bash", { command })]);
  expect(requests[1].messages.at(-2).text).toBe(json("bash", { command: run }));
});

test("a whole file that would break is drafted instead", async () => {
  const script = [json("write", { path: "app.ini", content: "port = [2\nhost = a\n" }), "```\nport = 2\nhost = a\n```"];
  expect((await play("Set the port in app.ini to 2.", script)).workspace.text("app.ini")).toBe(
    "port = 2\n\n\nhost = a\n",
  );
});

test("when a request points to no part of a long file, the model spells out the edit", async () => {
  const { requests } = await play("Fix lib/long.py.", [json("edit", { path: "lib/long.py" })]);
  expect(JSON.stringify(requests[1].format)).toContain("old_string");
});

test("a move that fails is not made up for by writing a copy", async () => {
  const { allowed, outcome } = await play("Rename app.ini to web.ini.", [json("bash", { command: "mv a b" })]);
  expect([allowed[1], outcome.status]).toEqual([["bash"], "incomplete"]);
});

test("code that was copied, and not moved, is no success", async () => {
  const copy = json("write", { path: "lib/new.py", content: "ONLY_HERE = 2\n" });
  const { outcome } = await play("Move ONLY_HERE from lib/use.py to lib/new.py.", [copy]);
  expect(outcome).toMatchObject({ status: "incomplete", reason: expect.stringContaining("moved from") });
});

test("a new JSON file is written as a value, so it parses", async () => {
  const { requests, workspace } = await play("Create a.json.", [json("write", { path: "a.json", content: { n: 1 } })]);
  expect(requests[0].format.anyOf[1].properties.arguments.properties.content.anyOf[0]).toEqual({ type: "object" });
  expect(workspace.text("a.json")).toBe('{\n  "n": 1\n}');
});

test("a tool whose call was repeated sits out a turn", async () => {
  const search = call("grep", { pattern: "port" });
  const { allowed } = await play("Look around.", [search, search]);
  expect(allowed.map((choices) => choices.includes("grep"))).toEqual([true, true, false]);
});

test("a larger model keeps every choice", async () => {
  const [first] = (await play("Rename app.ini to web.ini.", [], 8)).allowed;
  expect(first).toEqual(expect.arrayContaining(["read", "write", "edit", "answer"]));
});

test("a small model is shown where the names in a request occur", async () => {
  const shown = async (request, parameters?) => (await play(request, [], parameters)).requests[0].messages.at(-1).text;
  expect(await shown("Explain MAX_SIZE.")).toContain("lib/long.py:1: MAX_SIZE = 1\nlib/use.py:1: MAX_SIZE");
  expect(await shown("Explain ONLY_HERE.")).toContain("lib/use.py (2 lines):\n```\nMAX_SIZE\nONLY_HERE = 2");
  expect(await shown("Explain ONLY_HERE.", 8)).not.toContain("= 2");
  expect(await shown("Which file defines MAX_SIZE?")).toMatch(/results:\nlib\/long.py:1: MAX_SIZE = 1\n\n/);
});

test("a request that names nothing comes with the file that holds its rare words, or the files of its kind", async () => {
  const shown = async (request) => (await play(request, [])).requests[0].messages.at(-1).text;
  expect(await shown("Which hosts are there?")).toContain("app.ini (4 lines)");
  expect(await shown("Thanks, the host works.")).not.toContain("app.ini (4 lines)");
  expect(await shown("Delete the .py files.")).toContain("Files that end in .py: lib/long.py lib/use.py");
});
