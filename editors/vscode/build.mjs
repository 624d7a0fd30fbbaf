// Bundles the extension into dist/.
import { cpSync } from "node:fs";
import { buildSync } from "esbuild";

buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"])
  cpSync(`../../${licence}`, `dist/${licence}`);
