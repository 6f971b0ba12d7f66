import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { comparable, plainSpelling, spellingProblem } from "../../src/workspace/path-spellings.js";
import { bubblewrapAdvice } from "../../src/workspace/sandbox/advice.js";
import { proved } from "../../src/workspace/sandbox/backend.js";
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

  test("opens mktemp's names before any folder's rule, and no terminal but its own", () => {
    const { lines } = rules(false);
    const at = (piece: string) => lines.findIndex((line) => line.includes(piece));
    expect(at("/T/tmp[.]")).toBe(at("(deny file-write* (subpath /))") + 1);
    expect(lines.filter((line) => /allow.*ttys/.test(line))).toEqual([
      expect.stringContaining("com.apple.sandbox.pty"),
    ]);
  });

  test("hides a name in both of its Unicode forms", () => {
    const parameters = seatbeltArguments({
      zones: [{ path: "/Users/ren\u00e9/.ssh", kind: "hidden" }],
      network: false,
    }).slice(2);
    expect(parameters).toEqual(["-DP0=/Users/ren\u00e9/.ssh", "-DP1=/Users/rene\u0301/.ssh"]);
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
    [["C:\\Program Files\\Git\\bin\\bash.exe"], "bash", "C:\\Program Files\\Git\\bin\\bash.exe"],
    [["C:\\Windows\\System32\\bash.exe", "C:\\PS\\pwsh.exe"], "powershell", "C:\\PS\\pwsh.exe"],
    [["pwsh.exe"], "powershell", "D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe"],
  ])("with %j commands run in %s", (present, name, program) => {
    const shell = windowsShell(env, (path) => present.includes(path));
    const argv = shell.argv("dir");
    expect({ name: shell.name, program: argv[0] }).toEqual({ name, program });
    expect(shell.env?.("dir").CINCH_COMMAND ?? argv.at(-1)).toMatch(/^dir$/m);
  });

  test("has no sandbox, and says so", async () => {
    expect(await chooseBackend({}, "win32")).toMatchObject({
      backend: "none",
      gaps: [expect.stringContaining("unconfined"), expect.stringContaining("WSL")],
    });
  });
});

describe("the proof of a sandbox", () => {
  /** A back end that puts this shell code before each command. */
  async function prove(before: string) {
    const { root, outside } = site();
    const confine = async ([shell, flag, script, ...rest]) => ({
      argv: [shell, flag, `${before}; ${script}`, ...rest],
      env: {},
    });
    const result = await proved(
      { backend: "seatbelt", gaps: [], confine },
      { scratch: { temporary: root, kept: outside } },
    );
    return typeof result === "string" ? result : "passed";
  }

  test.each([
    ['rmdir "$(dirname "$2")"', /^passed$/],
    [":", /let a write through/],
    ['rmdir "$1"', /refused a write that it had to allow/],
    [
      "echo 'sandbox-exec: unbound variable' >&2; exit 65",
      /could not run a command \(sandbox-exec: unbound variable\)/,
    ],
    ["exit 0", /could not run a command/],
  ])("after `%s`", async (before, verdict) => {
    expect(await prove(before)).toMatch(verdict);
  });

  test.skipIf(process.platform === "darwin")("that fails leaves no sandbox, and says why", async () => {
    const { root, env, home } = site();
    const machine = { bounds: { env, home }, scratch: { temporary: root, kept: root }, typical: { zones: [] } };
    expect(await chooseBackend(machine, "darwin")).toMatchObject({
      backend: "none",
      gaps: [
        expect.stringContaining("needs approval"),
        expect.stringContaining("seatbelt could not run"),
        expect.stringContaining("--report"),
      ],
    });
  });
});

test.each([
  [false, {}, /^Install bubblewrap for the full sandbox\.$/],
  [
    true,
    { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1" },
    /^AppArmor.*apparmor_parser -r \S+bwrap-userns-restrict$/,
  ],
  [false, { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1" }, /^Install bubblewrap.*AppArmor/],
  [true, { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1", "/.dockerenv": "" }, /^In a container/],
  [true, { "/proc/sys/user/max_user_namespaces": "0" }, /user\.max_user_namespaces = 0/],
  [true, {}, /shows why/],
])("with bubblewrap installed: %s, and %j, the advice fits", (isInstalled, files, advice) => {
  expect(bubblewrapAdvice(isInstalled, (file) => files[file])).toMatch(advice);
});

describe("spellings of a path", () => {
  test("on macOS, letter case and Unicode form make no difference", () => {
    const [typed, stored] = ["/Users/RENÉ/Stra\u00dfe/.\ufb01les", "/users/rene\u0301/strasse/.files"];
    expect(comparable(typed, "darwin")).toBe(comparable(stored, "darwin"));
    expect(comparable(typed, "linux")).toBe(typed);
    expect(plainSpelling("/System/Volumes/Data/Users/me/.ssh", "darwin")).toBe("/Users/me/.ssh");
    expect(spellingProblem("/.vol/16777220/2", [], "darwin")).toBeDefined();
  });

  test("on Windows, only the project's own share is looked at", () => {
    const problem = (path: string) => spellingProblem(path, ["\\\\nas\\code\\shop"], "win32");
    expect(problem("\\\\NAS\\Code\\other\\a.txt")).toBeUndefined();
    for (const path of ["\\\\nas\\private\\a", "\\\\localhost\\C$\\a", "\\\\.\\pipe\\a"])
      expect(problem(path), path).toMatch(/share/);
    expect(plainSpelling("\\\\?\\UNC\\nas\\code\\a", "win32")).toBe("\\\\nas\\code\\a");
  });
});
