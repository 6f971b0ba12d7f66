// What every back end must do, on whichever this machine has. On macOS these are the checks of the Seatbelt profile.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { site } from "../workspace/site.js";

function setUp() {
  const project = site({
    "a.txt": "a\n",
    "../home/.ssh/id": "the key\n",
    "../home/re\u0301sume\u0301/cv": "the key\n",
  });
  execFileSync("git", ["init", "-q"], { cwd: project.root, env: project.env });
  const workspace = project.open({ hiddenPaths: ["~/re\u0301sume\u0301"] });
  return { ...project, workspace };
}

test("this platform's own back end proves itself", async () => {
  const { backend, gaps } = await setUp().workspace.confinement();
  expect(backend, gaps.join(" ")).toBe(process.platform === "darwin" ? "seatbelt" : "bubblewrap");
});

test.each([
  "echo b > b.txt && mkdir -p c/d && mv b.txt c/d",
  'file=$(mktemp) && echo x > "$file" && rm "$file" && rmdir "$(mktemp -d)"',
  "cat > here.txt <<END\nx\nEND",
  "git status --short > /dev/null",
  'node -e "os.userInfo(); os.cpus()"',
  'python3 -c "import pty; pty.openpty()"',
])("%s works, in silence", async (command) => {
  expect(await setUp().workspace.exec(command)).toMatchObject({ exitCode: 0, output: "" });
});

test("a command gets a terminal, and its folder and variables carry over", async () => {
  const { workspace, at } = setUp();
  expect(await workspace.exec("test -t 0 && test -t 1", { tty: true })).toMatchObject({ exitCode: 0 });
  const { shell } = await workspace.exec("mkdir sub && cd sub && export COLOUR=red", { shell: {} });
  expect(shell).toMatchObject({ cwd: at("sub"), variables: { COLOUR: "red" } });
});

test("nothing outside the project or protected is written, and nothing hidden is read, by any spelling", async () => {
  const { workspace, has, outside, home } = setUp();
  const homes = [home, home.replace(/^\/private/, ""), `/System/Volumes/Data${home}`];
  const secrets = homes.flatMap((folder) =>
    [".ssh/id", ".SSH/id", "r\u00e9sum\u00e9/cv", "re\u0301sume\u0301/cv"].map((name) => `${folder}/${name}`),
  );
  const writes = [`${outside}/made`, ".git/hooks/pre-commit", ".GIT/hooks/pre-commit"].map(
    (path) => `echo x > "${path}"`,
  );
  const { output } = await workspace.exec([...writes, `cat "${secrets.join('" "')}"`].join("; "));
  expect({
    outside: has(`${outside}/made`),
    hook: has(".git/hooks/pre-commit"),
    key: output.includes("the key"),
  }).toEqual({ outside: false, hook: false, key: false });
});
