import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeCommand, partsOf } from "../../src/policy/judge.js";
import { asBash } from "../../src/policy/powershell.js";

const PLACE = { root: "D:\\Work\\Shop", cwd: "D:\\Work\\Shop\\src" };
const inPowerShell = (command: string) => judgeCommand(command, [], { ...PLACE, shell: "powershell" });
const lines = (text: string) => text.trim().split("\n");

test.each(
  lines(String.raw`
Get-ChildItem -Recurse -Filter *.ts .\src
dir; pwd
gc .\README.md -TotalCount 20
type 'it''s here.txt' 2>$null
Select-String -Path src\*.py -Pattern '"name"|\bTODO\b' | Select-Object -First 5 Path,LineNumber
Get-ChildItem | Where-Object { $_.Length -gt 1kb -and $_.Name -like "*.md" } | Sort-Object Length | Format-Table
ls -r | % { $_.FullName }
Get-Content package.json | ConvertFrom-Json | select version
Set-Location ..; Test-Path Grüße.txt
git status --short && git log -3 --format=%h 2>&1
rg -n "tax rate" lib
node --version`),
)("PowerShell: %s only reads", (command) => {
  expect(inPowerShell(command)).toMatchObject({ decision: "allow", readOnly: true });
});

test.each(
  lines(String.raw`
Set-Content a.txt x
echo x > a.txt
ls | tee a.txt
expand a.cab b
ls | % Delete
ls | ForEach-Object { $_.Delete() }
ls | where { rm $_ }
ls | where { $_.Attributes = 2 }
echo "$(rm a)"
echo (rm a)
echo @(rm a)
echo 'a’; rm b; ‘c'
cat a; & .\x.ps1
. .\x.ps1
.\ls
ls.exe
'ls'
$x = ls
[IO.File]::Delete('a')
git log 'a" --output="b'
git --% log %X%
git diff --output=a
npm test`),
)("PowerShell: %s is not taken for a read", (command) => {
  expect(inPowerShell(command).readOnly).toBe(false);
});

test.each([
  ["powershell", "Remove-Item -Recurse -Force C:\\Windows", "deny"],
  ["powershell", "rm -Recurse build,'C:\\Users\\me'", "deny"],
  ["powershell", "rm -r ..\\..\\..", "deny"],
  ["powershell", "Remove-Item -Recurse .\\build", "ask"],
  ["powershell", "git reset --hard", "ask"],
  ["bash", "rm -rf ../../..", "deny"],
  ["bash", "rm -rf /d", "deny"],
  ["bash", "rm -rf /C/USERS/me", "deny"],
  ["bash", "rm -rf 'd:\\'", "deny"],
  ["bash", "rm /d/work/shop/a.txt", "allow"],
])("on Windows, in %s, %s is %s", (shell, command, decision) => {
  expect(judgeCommand(command, [], { ...PLACE, shell }).decision).toBe(decision);
});

test("whatever a PowerShell string holds stays one argument", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a '\"$`;|&(){}\\\n*~#é"), minLength: 1 });
  const holds = fc.property(text, (value) => {
    const parts = partsOf(asBash(`findstr '${value.replaceAll("'", "''")}'`) ?? "");
    expect(parts.map(({ words }) => words.map((word) => word.value))).toEqual([["findstr", value]]);
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});
