// Builds the playground into dist/. With `--serve [PORT]` it then serves that on loopback.
import { fileURLToPath } from "node:url";
import { context } from "esbuild";

const wasm = fileURLToPath(import.meta.resolve("duetime/duetime.wasm"));
const site = await context({
  absWorkingDir: import.meta.dirname,
  entryPoints: [
    "src/index.html",
    "src/icon.svg",
    "src/main.ts",
    "src/worker.ts",
    "src/style.css",
    wasm,
  ],
  entryNames: "[name]",
  loader: { ".html": "copy", ".svg": "copy", ".wasm": "copy" },
  outdir: "dist",
  bundle: true,
  tsconfig: "tsconfig.json",
  // CodeMirror must be loaded once, so the linked package uses ours.
  alias: { "@codemirror": "@codemirror" },
  minify: true,
  format: "esm",
  target: "es2022",
});
await site.rebuild();

const [, , mode, port = "8420"] = process.argv;
if (mode === "--serve") {
  const served = await site.serve({ servedir: "dist", host: "127.0.0.1", port: Number(port) });
  console.log(`The playground is at http://127.0.0.1:${served.port}/`);
} else {
  await site.dispose();
}
