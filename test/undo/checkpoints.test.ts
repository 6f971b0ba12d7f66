import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createCheckpoints } from "../../src/workspace/checkpoints.js";
import { hashOf, LARGEST_FILE_MIB } from "../../src/workspace/snapshots/states.js";
import { projectFolder } from "../../src/workspace/snapshots/storage.js";
import { picture, tree } from "./support.js";

const REQUEST = { sessionId: "s", index: 1, text: "Request 1" };
const TOO_LARGE = LARGEST_FILE_MIB * 2 ** 20 + 1;

test("undo and redo are exact: bytes, modes, links, empty folders and changes of kind", async () => {
  const t = tree({
    "a.txt": "one\r\n",
    "bin/run": "#!",
    "logo.png": Uint8Array.of(0, 255, 254),
    "lib/x/y": "y",
    plain: "p",
    "é\n.txt": "",
  });
  fs.chmodSync(t.at("bin/run"), 0o755);
  fs.chmodSync(t.at("lib/x"), 0o700);
  fs.mkdirSync(t.at("empty"));
  fs.symlinkSync("a.txt", t.at("link"));
  const before = picture(t.root);
  const { changed } = await t.command(1, () => {
    for (const path of ["logo.png", "lib", "plain", "empty", "link", "é\n.txt"]) t.remove(path);
    t.put("a.txt", "two\r\n");
    t.put("lib", "now a file");
    t.put("plain/inner", "now a folder");
    fs.symlinkSync("nowhere", t.at("link"));
    fs.chmodSync(t.at("bin/run"), 0o600);
    fs.chmodSync(t.at("bin"), 0o700);
  });
  const after = picture(t.root);
  expect(changed?.sort()).toEqual(
    ["a.txt", "bin/run", "lib", "lib/x/y", "link", "logo.png", "plain", "plain/inner", "é\n.txt"].map(t.at),
  );
  expect([(await t.undo())?.skipped, picture(t.root)]).toEqual([[], before]);
  expect([(await t.redo())?.skipped, picture(t.root)]).toEqual([[], after]);
});

test("any series of requests can be walked back and forth", async () => {
  const path = fc.array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
  const edit = fc.tuple(fc.constantFrom("put", "remove", "move", "chmod", "folder"), path, path);
  const requests = fc.array(fc.array(fc.array(edit, { maxLength: 3 }), { maxLength: 3 }), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(requests, async (list) => {
      const t = tree({ "a/a": "1", "a/b/a": "2", b: "3" });
      const edits = {
        put: t.put,
        remove: t.remove,
        move: (from: string, to: string) => fs.renameSync(t.at(from), t.at(to)),
        chmod: (file: string) => fs.chmodSync(t.at(file), 0o710),
        folder: (file: string) => fs.mkdirSync(t.at(file)),
      };
      const pictures = [picture(t.root)];
      for (const [index, commands] of list.entries()) {
        // An edit that is impossible in the tree as it stands just fails, as it would in a shell.
        for (const steps of commands)
          await t.command(index, () =>
            Promise.allSettled(steps.map(async ([kind, one, other]) => edits[kind](one, other))),
          );
        const sorted = (seen?: object) => JSON.stringify(Object.entries(seen ?? {}).sort());
        if (sorted(picture(t.root)) !== sorted(pictures.at(-1))) pictures.push(picture(t.root));
      }
      for (const expected of pictures.toReversed().slice(1))
        expect([(await t.undo())?.skipped, picture(t.root)]).toEqual([[], expected]);
      expect(await t.undo()).toBeUndefined();
      for (const expected of pictures.slice(1))
        expect([(await t.redo())?.skipped, picture(t.root)]).toEqual([[], expected]);
    }),
    { seed: 404, numRuns: 60 },
  );
}, 60_000);

test("what the user changes afterwards, or between two steps, is kept", async () => {
  const t = tree({ shared: "0", later: "0", "other/mine": "0", gone: "0" });
  await t.command(1, () => [
    t.put("shared", "agent"),
    t.put("later", "agent"),
    t.put("new/file", "agent"),
    t.remove("gone"),
  ]);
  t.put("other/mine", "user");
  t.put("shared", "user");
  await t.write(1, "shared", "agent again");
  for (const path of ["later", "new/mine", "gone"]) t.put(path, "user");
  const undone = await t.undo();
  expect(["shared", "later", "other/mine", "new/mine", "gone", "new/file"].map(t.text)).toEqual([
    "user",
    "user",
    "user",
    "user",
    "user",
    false,
  ]);
  expect(undone?.skipped.map(({ path }) => path).sort()).toEqual(["gone", "later", "new", "shared"]);
  t.put("shared", "user again");
  await t.redo();
  expect(["shared", "new/file"].map(t.text)).toEqual(["user again", "agent"]);
});

test("a change is seen although the size and modification time stay", async () => {
  const t = tree({ a: "one" });
  fs.utimesSync(t.at("a"), 1000, 1000);
  await pause(150);
  const { changed } = await t.command(1, () => [t.put("a", "two"), fs.utimesSync(t.at("a"), 1000, 1000)]);
  expect(changed).toEqual([t.at("a")]);
});

test("a request that changes nothing is passed over, and a new change ends redo", async () => {
  const t = tree({ a: "0" });
  await t.write(1, "a", "1");
  expect((await t.command(2, () => t.put("a", "1"))).changed).toEqual([]);
  expect((await t.undo())?.request).toBe("Request 1");
  await t.write(3, "b", "3");
  expect([await t.redo(), t.text("a")]).toEqual([undefined, "0"]);
});

test("a folder that a command closed to its owner is still taken back", async () => {
  const t = tree({ "old/a": "0" });
  const before = picture(t.root);
  await t.command(1, () => {
    for (const folder of ["old", "new"]) {
      t.put(`${folder}/a`, "1");
      fs.chmodSync(t.at(folder), 0o555);
    }
  });
  expect([(await t.undo())?.skipped, picture(t.root)]).toEqual([[], before]);
});

test("work that throws is recorded too", async () => {
  const t = tree({ a: "0" });
  await expect(t.command(1, () => Promise.reject([t.remove("a"), new Error("Stopped")][1]))).rejects.toThrow("Stopped");
  await t.undo();
  expect(t.text("a")).toBe("0");
});

test("a written file is covered even when it is ignored or outside the project", async () => {
  const t = tree({ ".gitignore": "dist/\n", "dist/a": "0", "../outside": "0" });
  for (const path of ["dist/a", "../outside", "deep/er/new"]) await t.write(1, path, "1");
  await t.undo();
  expect([t.text("dist/a"), t.text("../outside"), fs.existsSync(t.at("deep"))]).toEqual(["0", "0", false]);
});

test("ignored and huge files are named, and left as they are", async () => {
  const t = tree({
    ".gitignore": "\ufeff*.log\r\nout/\r\n",
    "sub/.gitignore": "!kept.log",
    "a.log": "0",
    "sub/kept.log": "0",
    "out/x": "0",
    huge: "",
  });
  fs.truncateSync(t.at("huge"), TOO_LARGE);
  const { changed } = await t.command(1, () => [
    t.remove("a.log"),
    t.remove("sub/kept.log"),
    t.put("out/x", "1"),
    fs.renameSync(t.at("huge"), t.at("moved")),
  ]);
  expect(changed?.sort()).toEqual(["huge", "moved", "sub/kept.log"].map(t.at));
  const undone = await t.undo();
  expect([undone?.restored, fs.existsSync(t.at("moved"))]).toEqual([["sub/kept.log"], true]);
  for (const words of [/a\.log: it is ignored/, /huge: it is larger than 20 MiB/, /ignored folders, such as out\//])
    expect(undone?.summary).toMatch(words);
});

test("a file that a command blew up is restored", async () => {
  const t = tree({ a: "small" });
  await t.command(1, () => fs.truncateSync(t.at("a"), TOO_LARGE));
  await t.undo();
  expect(t.text("a")).toBe("small");
});

test("files that only come into view, or go out of it, are never deleted", async () => {
  const t = tree({ ".gitignore": "data/\nkey\nvault/\n", "data/set": "0", key: "0", "src/a": "0", "vault/only": "0" });
  await pause(60);
  await t.command(1, () => [t.put(".gitignore", "src/\nvault/\n"), fs.renameSync(t.at("vault/only"), t.at("only"))]);
  await t.undo();
  expect(["data/set", "key", "src/a", ".gitignore"].map(t.text)).toEqual(["0", "0", "0", "data/\nkey\nvault/\n"]);
  if (fs.statSync(t.root).birthtimeMs > 0) expect(t.text("only")).toBe("0");
});

test("no repository's records are touched, and a nested one's files are covered", async () => {
  const t = tree({ ".git/HEAD": "0", "nested/.git/HEAD": "0", "nested/a": "0" });
  await t.command(1, () => [
    t.put(".git/HEAD", "1"),
    t.put(".git/index", "1"),
    t.put("nested/.git/HEAD", "1"),
    t.remove("nested/a"),
  ]);
  await t.write(1, ".git/config", "1");
  await t.undo();
  expect([".git/HEAD", ".git/index", ".git/config", "nested/.git/HEAD", "nested/a"].map(t.text)).toEqual([
    "1",
    "1",
    "1",
    "1",
    "0",
  ]);
});

test("undo never writes through a link", async () => {
  const t = tree({ "src/a": "0", "../outside/b": "0" });
  await t.command(1, () => t.remove("src/a"));
  t.remove("src");
  fs.symlinkSync(join(t.base, "outside"), t.at("src"));
  expect((await t.undo())?.skipped).toEqual([{ path: "src/a", reason: "its folder is now a link" }]);
  expect(t.text("../outside/a")).toBe(false);
});

test("a store inside the project leaves itself out", async () => {
  const t = tree({ a: "0", "data/sessions/log": "0" });
  const checkpoints = createCheckpoints({ root: t.root, folder: t.at("store"), excluded: [t.at("data")] });
  const { changed } = await checkpoints.track(REQUEST, "tree", async () => [
    t.put("a", "1"),
    t.put("data/sessions/log", "1"),
  ]);
  expect([changed, (await checkpoints.undo())?.skipped]).toEqual([[t.at("a")], []]);
});

test.each([{ mostEntries: 2 }, { mostBytes: 2 }])(
  "past %j the snapshot fails aloud, and no older one stands in",
  async (limits) => {
    const t = tree({ a: "0" }, limits);
    await t.command(1, () => t.put("a", "1"));
    t.put("b", "0");
    t.put("c", "0");
    for (const path of ["b", "c"]) expect((await t.command(2, () => t.put(path, "2"))).changed).toBeUndefined();
    expect(t.warnings).toEqual([expect.stringContaining(".gitignore")]);
    expect(await t.undo()).toMatchObject({
      request: "Request 2",
      restored: [],
      summary: expect.stringContaining("A snapshot failed"),
    });
    expect(["a", "b"].map(t.text)).toEqual(["1", "2"]);
  },
);

test("a store that cannot be written does not stop the work", async () => {
  const t = tree({ "../snapshots": "a file in the way" });
  await t.write(1, "a", "1");
  expect([t.text("a"), t.warnings.length]).toEqual(["1", 1]);
});

test.each([
  ["overwritten", (file: string) => fs.writeFileSync(file, "garbage!")],
  ["zeroed", (file: string) => fs.writeFileSync(file, Buffer.alloc(fs.statSync(file).size))],
  ["torn", (file: string) => fs.appendFileSync(file, '[["torn')],
  ["deleted", (file: string) => fs.rmSync(file)],
])("a snapshot that was %s is made again before a change relies on it", async (_, spoil) => {
  for (const name of ["contents", "index"]) {
    const t = tree({ a: "precious" });
    // Old enough for the snapshot to trust its times.
    await pause(150);
    await t.command(1, () => {});
    await pause(20);
    spoil(join(projectFolder(t.folder, t.root), "baseline-0", name));
    await t.command(1, () => t.put("a", "1"));
    await t.undo();
    expect({ text: t.text("a"), warnings: t.warnings }).toEqual({ text: "precious", warnings: [] });
  }
});

test("a damaged copy is never restored", async () => {
  const t = tree({ a: "precious" });
  await t.command(1, () => t.put("a", "1"));
  const requests = join(projectFolder(t.folder, t.root), "requests");
  fs.writeFileSync(join(requests, fs.readdirSync(requests).join(), hashOf("precious")), "garbage!");
  expect((await t.undo())?.skipped).toEqual([{ path: "a", reason: "its copy is missing or damaged" }]);
  expect(t.text("a")).toBe("1");
});

test("two sessions may run commands side by side", async () => {
  const t = tree({ a: "0" });
  await t.command(1, () => t.open().track({ ...REQUEST, sessionId: "other" }, "tree", async () => t.put("a", "1")));
  await t.undo();
  expect([t.text("a"), t.warnings]).toEqual(["0", []]);
});

test.each([{ mostRequests: 2 }, { mostHistoryBytes: 1 }])("%j prunes the oldest requests", async (limits) => {
  const t = tree({ a: "0" }, limits);
  for (const index of [1, 2, 3, 4]) await t.write(index, "a", String(index));
  while (await t.undo());
  expect(t.text("a")).toBe("2");
});

test("the stores of projects that are gone, long unused or over the cap are dropped", async () => {
  const t = tree();
  const use = async (name: string, hoursAgo: number) => {
    t.put(`${name}/a`, "x".repeat(5000));
    await createCheckpoints({
      root: t.at(name),
      folder: t.folder,
      limits: { mostBytesOfOtherProjects: name === "new" ? 8000 : 1e9 },
    }).track(REQUEST, "tree", async () => {});
    const then = new Date(Date.now() - hoursAgo * 3_600_000);
    fs.utimesSync(join(projectFolder(t.folder, t.at(name)), "root"), then, then);
  };
  const ages = { kept: 2, crowded: 3, gone: 0, old: 31 * 24 };
  for (const [name, hours] of Object.entries(ages)) await use(name, hours);
  t.remove("gone");
  await use("new", 0);
  expect(Object.keys(ages).filter((name) => fs.existsSync(projectFolder(t.folder, t.at(name))))).toEqual(["kept"]);
});

test("a history in format 1, whose last write was cut off, can be undone", async () => {
  const t = tree({ "a.txt": "two\n", "cut.txt": "new\n" });
  for (const file of ["a.txt", "cut.txt"]) fs.chmodSync(t.at(file), 0o644);
  fs.cpSync(new URL("samples/v1", import.meta.url), projectFolder(t.folder, t.root), { recursive: true });
  expect(await t.undo()).toMatchObject({
    request: "Count on",
    restored: ["a.txt"],
    skipped: [{ path: "cut.txt", reason: "it changed after Cinch was interrupted" }],
  });
  expect(t.text("a.txt")).toBe("one\n");
});

test("a repository is copied ahead of its first command, and what the user changes after that is theirs", async () => {
  const { checkpoints, command, put, text, folder } = tree({ ".git/HEAD": "", "a.txt": "a", "b.txt": "b" });
  await checkpoints.during(async () => {
    await checkpoints.prepare?.();
    expect(Object.keys(picture(folder)).some((path) => path.endsWith("/contents"))).toBe(true);
    put("b.txt", "the user's");
    await command(1, () => put("a.txt", "the command's"));
  });
  await checkpoints.undo();
  expect({ a: text("a.txt"), b: text("b.txt") }).toEqual({ a: "a", b: "the user's" });
});
