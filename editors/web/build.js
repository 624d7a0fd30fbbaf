// Bundles the package into dist/, around the wasm module that ../wasm/build has made.
import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };
const node = { ...common, entryPoints: ["src/node.ts"], platform: "node" };

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({ ...common, entryPoints: ["src/index.ts"], outfile: "dist/index.js" }),
  build({ ...node, outfile: "dist/node.js" }),
  build({
    ...node,
    outfile: "dist/node.cjs",
    format: "cjs",
    define: { "import.meta.url": "moduleUrl" },
    banner: { js: 'const moduleUrl = require("node:url").pathToFileURL(__filename);' },
  }),
  build({
    ...common,
    entryPoints: ["src/codemirror/index.ts"],
    outfile: "dist/codemirror.js",
    external: ["duetime", "@codemirror/*"],
  }),
]);
cpSync("../wasm/pkg/duetime_bg.wasm", "dist/duetime.wasm");
cpSync("../timers.schema.json", "dist/timers.schema.json");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"])
  cpSync(`../../${licence}`, `dist/${licence}`);
