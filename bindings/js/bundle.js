// Bundles the package into lib/, around the wasm modules that `build` has made.
import { cpSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

const nodeLoader = {
  name: "node-loader",
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/load\.js$/ }, () => ({ path: resolve("src/load.node.ts") })),
};

/** One entry of the package, for browsers and for both of Node's kinds of module. */
function entry(name, source) {
  cpSync(`wasm/pkg/${name}/duetime_bg.wasm`, `lib/${name}.wasm`);
  const alias = { "#wasm": `./wasm/pkg/${name}/duetime.js` };
  const define = { WASM_FILE: JSON.stringify(`./${name}.wasm`) };
  const browser = { ...common, alias, define, tsconfigRaw: {}, entryPoints: [source] };
  const node = { ...browser, plugins: [nodeLoader], platform: "node" };
  return [
    build({ ...browser, outfile: `lib/${name}.js` }),
    build({ ...node, outfile: `lib/${name}.node.js` }),
    build({
      ...node,
      outfile: `lib/${name}.node.cjs`,
      format: "cjs",
      define: { ...define, "import.meta.url": "moduleUrl" },
      banner: { js: 'const moduleUrl = require("node:url").pathToFileURL(__filename);' },
    }),
  ];
}

rmSync("lib", { recursive: true, force: true });
await Promise.all([
  ...entry("duetime", "src/index.ts"),
  ...entry("expressions", "src/small.ts"),
  build({
    ...common,
    entryPoints: ["src/codemirror/index.ts"],
    outfile: "lib/codemirror.js",
    external: ["duetime", "@codemirror/*"],
  }),
]);
cpSync("../../editors/timers.schema.json", "lib/timers.schema.json");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"])
  cpSync(`../../${licence}`, `lib/${licence}`);
