#!/usr/bin/env node
// Starts the command from V8's compiled form of it. Whoever can forge that can run code, so it is kept beside the code
// itself or, where the install is not writable, in the user's data folder, which the agent can never write to.
const fs: typeof import("node:fs") = require("node:fs");
const { Script }: typeof import("node:vm") = require("node:vm");
const { pathToFileURL }: typeof import("node:url") = require("node:url");

/** A hash of the scripts, filled in by the build. V8 itself compares only lengths. */
declare const CINCH_BUILD: string;

const kind = process.argv[2] === "run" ? "run" : "main";
const filename = `${__dirname}/${kind}.cjs`;
const folder = cacheFolder();
const cache = `${folder}/${CINCH_BUILD}-${process.version}-${process.arch}-${kind}`;

function cacheFolder(): string {
  try {
    fs.accessSync(__dirname, fs.constants.W_OK);
    return `${__dirname}/cache`;
  } catch {
    const { userFolders }: typeof import("../settings/folders.js") = require("../settings/folders.js");
    return `${userFolders(require("node:os").homedir(), process.env).dataFolder}/code-cache`;
  }
}

const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
// The build writes plain ASCII, which is quickest to read this way.
const script = new Script(fs.readFileSync(filename).toString("latin1"), { filename, cachedData });

if (!cachedData || script.cachedDataRejected) {
  // The command says when it has done a whole run, which is what makes a cache worth keeping.
  process.once("cinch:warm", () =>
    process.once("exit", () => {
      try {
        fs.mkdirSync(folder, { recursive: true });
        for (const name of fs.readdirSync(folder)) if (!name.startsWith(CINCH_BUILD)) fs.rmSync(`${folder}/${name}`);
        fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { mode: 0o644 });
        fs.renameSync(`${cache}.${process.pid}`, cache);
      } catch {
        // The next start is merely slower.
      }
    }),
  );
}

script.runInThisContext()(require, (specifier: string) => import(specifier), pathToFileURL(filename).href);
