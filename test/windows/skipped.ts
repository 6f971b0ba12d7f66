interface Skipped {
  reason: string;
  onlyUnderWine?: true;
  /** By file, a part of each test's title. The empty text stands for all of a file's tests. */
  tests: Record<string, string[]>;
}

export const SKIPPED: Skipped[] = [
  {
    reason: "Its commands are written for a POSIX shell",
    tests: {
      "workspace/commands": [
        "output and errors in order",
        "each command starts afresh",
        "what is left is a job",
        "a job gives each piece of output once",
        "a poll that waits for a job's end",
        "commands that run together",
        "polling waits for news",
        "long output keeps its ends",
        "secret-looking variables",
      ],
      "workspace/output": [
        "a flood keeps its last line",
        '"command":"true"',
        "echo no; false",
        "sleep 60 &",
        "/dev/zero",
        "output is streamed",
      ],
    },
  },
  {
    reason: "Windows has no signals, and ends no grandchild with its parent",
    tests: {
      "cli/run": ["Ctrl-C while the model streams"],
      "tui/interface": ["SIGTERM during a run"],
      "undo/command": ["a command that a crash cut off"],
      "workspace/commands": [
        "a time-out lets the command clean up",
        "cancelling ends even a command",
        "closing while a command starts",
      ],
    },
  },
  {
    reason: "It needs Unix file modes, sockets, names or limits",
    tests: {
      "undo/checkpoints": ["undo and redo are exact", "a history in format 1"],
      "workspace/access": ["confined reading covers the project and the system"],
      "workspace/commands": ["a command that cannot be started", "a working folder that has gone"],
      "workspace/files": [
        "keeps the mode",
        "a moved file keeps its mode",
        "failures name the path",
        "replaces the file in one step",
      ],
    },
  },
  {
    reason: "It is about a sandbox, and Windows has none",
    tests: {
      "present/changes": ["a command that no snapshot watched"],
      "workspace/platforms": ["the Seatbelt profile", "Landlock is granted", "the proof"],
    },
  },
  {
    reason: "Wine makes no symbolic links",
    onlyUnderWine: true,
    tests: {
      "config/config": ["a link to a secret"],
      "config/instructions": ["an import that is missing"],
      "present/commands": ["written through a link"],
      "skills/skills": ["a link leaks nothing"],
      "tools/search": ["a linked folder"],
      "undo/checkpoints": ["never writes through a link"],
      "workspace/access": [
        ...["out/x:", "dangling:", "key:", "settings:", "hooks/pre-commit:"],
        "the file methods enforce",
        "an approval turns ask into allow",
        "the network alone widens",
        "read-only mode asks before a write",
      ],
      "workspace/files": ["removing a link", "and links to them"],
    },
  },
  {
    reason: "Wine's pseudo-console passes no output on",
    onlyUnderWine: true,
    tests: {
      "tui/daily": ["Esc Esc goes back", "queued requests show", "a dropped image", "/context lists"],
      "tui/interface": [""],
    },
  },
  {
    reason: "The test plays a browser with Node's fetch, which cannot connect under Wine",
    onlyUnderWine: true,
    tests: {
      "mcp/oauth": [
        "a sign-in serves",
        "an expired token",
        "another sign-in",
        "a browser elsewhere",
        "registered by hand",
      ],
    },
  },
];
