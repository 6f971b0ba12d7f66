import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { chooseBackend } from "../../src/workspace/sandbox/choose.js";
import { landlockGrants } from "../../src/workspace/sandbox/landlock.js";
import { seatbeltArguments } from "../../src/workspace/sandbox/seatbelt.js";
import { windowsShell } from "../../src/workspace/shell.js";
import { site } from "./site.js";

describe("the Seatbelt profile", () => {
  const root = '/Users/me/state/a "b") (allow default';
  const zones = [
    { path: `${root}/.husky/_`, kind: "protected" },
    { path: root, kind: "writable" },
    { path: "/Users/me/state", kind: "hidden" },
    { path: "", kind: "readable" },
  ];

  function rules(network) {
    const [, profile, ...parameters] = seatbeltArguments({ zones, network });
    const values = Object.fromEntries(parameters.map((parameter) => /^-D(\w+)=(.*)$/.exec(parameter).slice(1)));
    return { profile, lines: profile.replace(/\(param "(\w+)"\)/g, (_, name) => values[name]).split("\n") };
  }

  test("denies by default, and puts each deeper path's rule later", () => {
    const expected = [
      "(deny default)",
      "(allow file-read* (subpath /))",
      "(deny file-read* file-write* (subpath /Users/me/state))",
      `(allow file-read* file-write* (subpath ${root}))`,
      `(deny file-write* (subpath ${root}/.husky/_))`,
      `(deny file-write-unlink (literal ${root}/.husky))`,
    ];
    expect(rules(false).lines.filter((line) => expected.includes(line))).toEqual(expected);
  });

  test("holds no path, and balances its brackets", () => {
    const { profile } = rules(true);
    expect(profile).not.toContain("/Users");
    expect(profile.split("(").length).toBe(profile.split(")").length);
  });

  test("allows only loopback without the network", () => {
    const outbound = (network) => rules(network).lines.filter((line) => line.includes("remote ip"));
    expect([outbound(false), outbound(true)]).toEqual([
      ['(allow network-outbound (remote ip "localhost:*"))'],
      ['(allow network-outbound (remote ip "*:*"))'],
    ]);
  });
});

test("Landlock is granted what lies beside a hidden folder, and no link to it", () => {
  const project = site({ "../home/.ssh/id": "", "../home/notes": "" });
  fs.symlinkSync(".ssh", `${project.home}/keys`);
  const zones = [
    { path: "", kind: "outside" },
    { path: project.top, kind: "readable" },
    { path: `${project.home}/.ssh`, kind: "hidden" },
  ];
  const granted = landlockGrants(zones, project.root, "/pipes").readOnly.filter((path) => path.startsWith(project.top));
  expect(granted.sort()).toEqual([`${project.home}/notes`, project.outside, project.root, project.state]);
});

describe("Windows", () => {
  const env = { Path: "C:\\Windows\\System32;.;C:\\Git\\cmd;C:\\PS", SystemRoot: "D:\\Win" };

  test.each([
    [["C:\\Git\\cmd\\git.exe", "C:\\Git\\bin\\bash.exe"], "bash", "C:\\Git\\bin\\bash.exe"],
    [["C:\\Windows\\System32\\bash.exe", "C:\\PS\\pwsh.exe"], "powershell", "C:\\PS\\pwsh.exe"],
    [["pwsh.exe"], "powershell", "D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe"],
  ])("with %j commands run in %s", (present, name, program) => {
    const shell = windowsShell(env, (path) => present.includes(path));
    const argv = shell.argv("dir");
    expect([shell.name, argv[0], argv.at(-1).endsWith("dir")]).toEqual([name, program, true]);
  });

  test("has no sandbox, and says so", async () => {
    expect(await chooseBackend({}, "win32")).toMatchObject({
      backend: "none",
      gaps: [expect.stringMatching(/unconfined.*WSL/)],
    });
  });
});
