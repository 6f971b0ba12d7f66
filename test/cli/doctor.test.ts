import { expect, test } from "vitest";
import { project } from "../support/project.js";

test("doctor shows the data folder's size and the profile in force", async () => {
  const { play } = project({
    "../state/config.toml": '[models."scripted*"]\ntemperature = 0.25\nedit_format = "patch"\ncontext = 8192',
    "../state/caches/big": new Uint8Array(12e6),
  });
  const { stdout } = await play([], ["doctor"]);
  expect(stdout).toMatch(/data folder .*, 13 MB: caches 12 MB/);
  expect(stdout).toMatch(/profile .*edit_format patch, context 8192, temperature 0.25.*\[models."scripted\*"\]/);
});

test("a report names the machine and the settings, and no key or folder of the user's", async () => {
  const { play, home, dir } = project({
    "../state/config.toml": [
      'verify = "deploy --token hunter2-verify"\ntemperature = 0.5\nextra_body = { user = "hunter2-body" }',
      '[providers.work]\nprotocol = "ollama"\nbase_url = "http://me:hunter2-url@127.0.0.1:1"\nheaders = { x-key = "hunter2-header" }',
    ].join("\n"),
  });
  const refusal = {
    status: 400,
    text: `Bad key hunter2-env or hunter2-header in ${dir} of ${home}, http://a:hunter2-url@b/c?key=hunter2-query`,
  };
  const { stdout } = await play(() => refusal, ["doctor", "--report"], { env: { MY_API_KEY: "hunter2-env" } });
  expect(stdout).toContain(`on Node ${process.versions.node}`);
  expect(stdout).toMatch(/settings .*temperature 0\.5.*verify \(set\)/);
  expect(stdout).toContain("Bad key (hidden) or (hidden) in (project) of ~");
  expect(stdout).not.toContain("hunter2");
});
