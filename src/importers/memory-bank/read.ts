export { readMemoryBank } from "../../memory-bank/importer.ts";
