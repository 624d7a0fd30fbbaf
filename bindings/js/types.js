// Writes src/answers.ts from the JSON Schema on standard input.
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

/** An optional key is left out rather than null, and one that has a default need not say so. */
function tidy(_, schema) {
  for (const [key, member] of Object.entries(schema?.properties ?? {})) {
    if (schema.required?.includes(key)) continue;
    if (Array.isArray(member.type)) member.type = member.type.filter((type) => type !== "null");
    member.enum &&= member.enum.filter((value) => value !== null);
    member.anyOf &&= member.anyOf.filter(({ type }) => type !== "null");
  }
  return schema;
}

const types = await compile(JSON.parse(readFileSync(0, "utf8"), tidy), "Answers", {
  additionalProperties: false,
  bannerComment: "// Generated from src/api by `build`.",
  unreachableDefinitions: true,
});
writeFileSync("src/answers.ts", types.replace("export interface Answers {}\n", ""));
