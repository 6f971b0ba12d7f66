import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Gathers the licence of every package that one of the bundled `inputs` belongs to. */
export function writeNotices(inputs, file) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder)
      .filter((entry) => /^(licen[cs]e|copying|notice)/i.test(entry))
      .map((entry) => readFileSync(join(folder, entry), "utf8").trim());
    const byline = author ? `, by ${author.name ?? author}` : "";
    return [`${name} ${version} (${license})${byline}`, ...texts].join("\n\n");
  });
  writeFileSync(file, `${["Cinch bundles these packages.", ...notices.sort()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
