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
  const workspace = memoryWorkspace(FILES);
  const traits = { parameters, schemas: true };
  const { session, model } = await scripted(
    (_, index) => script[index] ?? "It already is.",
    { workspace, tools: codingTools(), toolMode: "constrained" },
    { traits },
  );
  const outcome = await session.send(request);
  /** For each request, what the schema allows: each tool, with its paths where they are fixed. */
  const allowed = model.requests.map(({ format }) =>
    format.anyOf.map(({ properties: { name, arguments: input } }) =>
      [name.const, input.properties.path?.enum ?? []].flat().join(" "),
    ),
  );
  return { outcome, allowed, workspace, requests: model.requests };
}

test("an order must be tried before it is answered, and a short file is rewritten once", async () => {
  const rewrite = json("edit", { path: "app.ini", content: "port  = 2\nhost = a" });
  const { outcome, allowed, workspace, requests } = await play("Set the port in app.ini to 2.", [
    rewrite,
    json("answer", { text: "Done." }),
  ]);
  expect(allowed[0]).toEqual(["read lib/long.py lib/use.py lib .", "write app.ini", "edit app.ini", "bash", "grep"]);
  expect(allowed[1]).toEqual(["read app.ini lib/long.py lib/use.py . lib", "bash", "grep", "answer"]);
  expect(new TextDecoder().decode(await workspace.read("app.ini"))).toBe("port = 2\n\n\nhost = a\n");
  expect([outcome.text, requests[1].system]).toEqual(["Done.", requests[0].system]);
});

test.each([
  ["Set the size in lib/long.py to 2.", "edit lib/long.py", "answer"],
  ["Create new.txt.", "write new.txt", "answer"],
  ["What is the port in app.ini?", "answer", "write app.ini"],
  ["Which file is the longest?", "bash", "answer"],
  ["Rename app.ini to web.ini.", "bash", "grep"],
  ["Sort app.ini and save it in new.ini.", "write new.ini", "edit app.ini"],
  ["Replace host with name in app.ini.", "edit app.ini", "write app.ini"],
  ["Which file sets the port?", "grep", "read app.ini lib/long.py lib/use.py . lib"],
  ["Hello!", "answer", "edit"],
])("%s allows %s, and not %s", async (request, yes, no) => {
  const [first] = (await play(request, [])).allowed;
  expect([first.includes(yes), first.includes(no)]).toEqual([true, false]);
});

test("after a rewrite that changes nothing, the file is edited in pieces, and no change is no success", async () => {
  const copy = json("write", { path: "app.ini", content: FILES["app.ini"] });
  const { requests, outcome } = await play("The port in app.ini should be 2.", [copy]);
  const schema = JSON.stringify(requests[1].format);
  expect([schema.includes("old_string"), schema.includes("content")]).toEqual([true, false]);
  expect(outcome).toMatchObject({ status: "incomplete", limit: "stall" });
});

test("a command that fails for want of a folder is told which", async () => {
  const { requests } = await play("Copy app.ini to old/app.ini.", [json("bash", { command: "cp app.ini old/" })]);
  expect(requests[1].messages.at(-1).text).toContain("The folder old does not exist");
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
});
