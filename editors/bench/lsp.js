// Times the language server over its pipes. Usage: node editors/bench/lsp.js PATH-TO-DUETIME
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { time, timerFile } from "./timing.js";

const server = spawn(process.argv[2], ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
const inbox = new EventEmitter();
let unread = Buffer.alloc(0);
server.stdout.on("data", (bytes) => {
  unread = Buffer.concat([unread, bytes]);
  const [header, length] = /^Content-Length: (\d+)\r\n\r\n/.exec(unread.subarray(0, 40)) ?? [];
  if (!header || unread.length < header.length + Number(length)) return;
  inbox.emit("message", JSON.parse(unread.subarray(header.length)));
  unread = Buffer.alloc(0);
});

/** Sends a message, and waits for the one that it causes. */
async function exchange(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  return (await once(inbox, "message"))[0];
}

const [uri, text] = ["file:///large.timers.toml", timerFile()];
const lines = text.split("\n");
const line = lines.findLastIndex((words) => words.startsWith("at ="));
const position = { line, character: lines[line].indexOf("addDays") + 3 };

await exchange({ id: 0, method: "initialize", params: { capabilities: {} } });
await exchange({
  method: "textDocument/didOpen",
  params: { textDocument: { uri, languageId: "toml", version: 0, text } },
});

let version = 0;
await time("a keystroke to diagnostics, 200 timers", 500, async () => {
  // Types a wrong letter, and takes it back.
  const typed = ++version % 2;
  const range = { start: position, end: { line, character: position.character + 1 - typed } };
  const params = {
    textDocument: { uri, version },
    contentChanges: [{ range, text: "x".repeat(typed) }],
  };
  const answer = await exchange({ method: "textDocument/didChange", params });
  if (answer.params.diagnostics.length !== typed) throw new Error(JSON.stringify(answer));
});

const range = { start: { line: 0, character: 0 }, end: { line: lines.length, character: 0 } };
for (const method of ["completion", "hover", "semanticTokens/full", "inlayHint"]) {
  const params = { textDocument: { uri }, position, range };
  await time(method, 100, () => exchange({ id: 1, method: `textDocument/${method}`, params }));
}
server.stdin.end();
