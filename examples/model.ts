import { type Model, ollama } from "cinch-agent";
import { type Script, scriptedModel } from "cinch-agent/testing";

/** The Ollama model named by the first argument. Without one a script plays its part, so no server is needed. */
export function exampleModel(script: Script): Model {
  const [name] = process.argv.slice(2);
  return name ? ollama(name, { baseUrl: process.env.OLLAMA_HOST }) : scriptedModel(script);
}
