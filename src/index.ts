export { defineTool } from "./tools/define.js";
