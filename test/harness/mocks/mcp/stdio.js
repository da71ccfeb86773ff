import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { sampleServer } from "./sample.js";

console.log("A banner that is no JSON");
await sampleServer().connect(new StdioServerTransport());
