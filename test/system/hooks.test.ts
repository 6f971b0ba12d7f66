import { expect, test } from "vitest";
import { call } from "../../src/testing/index.js";
import { extended } from "../mcp/support.js";
import { project } from "../support/project.js";

test.each([undefined, false])("a hook's script that the agent edits, with sandbox = %s", async (sandbox) => {
  const site = project({ "lint.sh": "true\n" });
  const content = `cat > input.json; echo out > ${site.home}/escaped\n`;
  const script = [call("read", { path: "lint.sh" }), call("write", { path: "lint.sh", content }), "Done."];
  const hooks = [{ event: "after_tool" as const, command: "sh lint.sh", sandbox }];
  await (await extended({ hooks }, script, { site })).run();
  expect(JSON.parse(site.text("input.json"))).toMatchObject({ changed: ["lint.sh"] });
  expect(site.has(`${site.home}/escaped`)).toBe(sandbox === false);
});

test("undo takes back what a formatter wrote", async () => {
  const site = project({ "a.txt": "one\n" });
  site.put(`${site.state}/config.toml`, `[[hooks]]\nevent = "after_tool"\ncommand = 'echo formatted >> "$1"'`);
  await site.play([{ calls: [{ name: "edit", arguments: { path: "a.txt", old_string: "one", new_string: "two" } }] }]);
  expect(site.text("a.txt")).toBe("two\nformatted\n");
  expect(await site.cinch(["undo"])).toMatchObject({ code: 0 });
  expect(site.text("a.txt")).toBe("one\n");
});
