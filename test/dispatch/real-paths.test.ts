import { expect, test } from "vitest";
import { createLog } from "../../src/core/log.js";
import { redirectInventedPaths } from "../../src/dispatch/real-paths.js";
import { memoryWorkspace } from "../../src/testing/memory-workspace.js";
import { codingTools } from "../../src/tools/coding.js";

const FILES = {
  "lib/tax.py": "",
  "index.js": "",
  "src/index.js": "",
  "/srv/real/other.txt": "",
  "re\u0301sume\u0301/9.41\u202fAM.txt": "",
  "it’s.md": "",
  "a\u00a0b": "",
  "a\u202fb": "",
};
const HOME = "/home/user/project";

/** The arguments that reach the next layer, and what the model is told. */
async function dispatch(name, input, request = "Do it.") {
  const [tool] = codingTools({ only: [name] });
  const prepare = async (call) => ({ call, tool, input: call.arguments, effects: tool.effects(call.arguments) });
  const log = createLog("s", { entries: [{ type: "request", text: request }] }, () => {});
  const layer = redirectInventedPaths({ prepare })(async (action) => ({ content: "ran", ...action.input }));
  return layer(await prepare({ id: "1", name, arguments: input }), { log, workspace: memoryWorkspace(FILES) });
}

test("a path that ends in one project file means that file, and the result says so", async () => {
  expect(await dispatch("read", { path: `${HOME}/lib/tax.py` })).toEqual({
    path: "lib/tax.py",
    content: `${HOME}/lib/tax.py does not exist, so lib/tax.py was used.\nran`,
  });
});

test.each([
  [`${HOME}/notes/new.md`, "Create notes/new.md.", "notes/new.md"],
  [`${HOME}/src/index.js`, "Fix src/index.js", "src/index.js"],
  [`${HOME}/lib/tax.py`, "Fix tax.py", "lib/tax.py"],
])("%s for the request %j means %s", async (path, request, real) => {
  expect((await dispatch("write", { path }, request)).path).toBe(real);
});

test.each([
  ["ends in two files", `${HOME}/src/index.js`, "Do it."],
  ["ends in none", `${HOME}/tax.py`, "Do it."],
  ["has a real folder", "/srv/real/index.js", "Fix index.js"],
  ["is a new folder of the project", "/project/new/index.js", "Copy index.js"],
  ["is what the user asked for", "/backup/index.js", "Copy index.js to /backup/index.js"],
  ["climbs out", `${HOME}/../x.txt`, "Write ../x.txt"],
])("a path that %s is left alone", async (_, path, request) => {
  expect(await dispatch("write", { path }, request)).toEqual({ path, content: "ran" });
});

test("content that mentions the path is left alone", async () => {
  const path = `${HOME}/index.js`;
  expect(await dispatch("edit", { path, old_string: path, new_string: `see ${path}` })).toMatchObject({
    path: "index.js",
    old_string: path,
    new_string: `see ${path}`,
  });
  const patch = (name) => `*** Begin Patch\n*** Update File: ${name}\n+${path}\n*** End Patch`;
  expect((await dispatch("apply_patch", { patch: patch(path) })).patch).toBe(patch("index.js"));
});

test("a command's invented paths are redirected unless they may be real", async () => {
  expect((await dispatch("bash", { command: `wc -l "${HOME}/lib/tax.py"` })).command).toBe('wc -l "lib/tax.py"');
  for (const command of ["grep /api/index.js log", `mkdir -p ${HOME} && cp index.js ${HOME}/index.js`]) {
    expect((await dispatch("bash", { command })).command).toBe(command);
  }
});

test.each([
  [
    "read",
    "r\u00e9sum\u00e9/9.41 AM.txt",
    "re\u0301sume\u0301/9.41\u202fAM.txt",
    String.raw`9.41\u202fAM.txt was used`,
  ],
  ["write", "r\u00e9sum\u00e9/new.txt", "re\u0301sume\u0301/new.txt", String.raw`re\u0301sume\u0301/new.txt was used`],
  ["edit", "it's.md", "it’s.md", String.raw`it\u2019s.md was used`],
])("%s finds %s under the name that only looks the same", async (tool, typed, path, note) => {
  expect(await dispatch(tool, { path: typed })).toEqual({ path, content: expect.stringContaining(note) });
});

test("a name that looks like two others is left alone", async () => {
  expect(await dispatch("write", { path: "a b" })).toEqual({ path: "a b", content: "ran" });
});

test.each([String.raw`C:\Users\me\project\lib\tax.py`, "c:/Users/me/project/lib/tax.py"])(
  "the invented Windows path %s is mapped too",
  async (path) => {
    expect(await dispatch("read", { path })).toMatchObject({ path: "lib/tax.py" });
    expect(await dispatch("bash", { command: `cat "${path}"` })).toMatchObject({ command: 'cat "lib/tax.py"' });
  },
);

test.skipIf(process.platform === "win32")(
  "elsewhere than on Windows, no file gets a Windows path for its name",
  async () => {
    expect(await dispatch("write", { path: String.raw`lib\new.py` })).toMatchObject({ path: "lib/new.py" });
    expect(await dispatch("write", { path: String.raw`C:\Users\me\new.py` })).toMatchObject({ isError: true });
    expect(await dispatch("write", { path: String.raw`C:\Users\me\new.py` }, "Make new.py.")).toMatchObject({
      path: "new.py",
    });
  },
);
