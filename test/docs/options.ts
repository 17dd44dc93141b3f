// Turns the zod declaration of options into a JSON schema and into a table.
import { z } from "zod";
import { CATALOG } from "../../src/storm/catalog.ts";

export const ABOUTS = await Promise.all(
  Object.values(CATALOG).flatMap((entries) => Object.values(entries).map(async (load) => (await load()).about)),
);

/** As options are written: a default is shown as given, and a function as `typescript`. */
function written(schema) {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === "custom") Object.assign(jsonSchema, { not: {}, title: "typescript" });
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return json;
}

/** For YAML, where a placeholder may stand for any option, and an empty one counts as absent. */
export function yamlSchemaOf(schema) {
  const loosen = (json) => {
    const alternatives = json.anyOf ? "anyOf" : "oneOf";
    if (json[alternatives]) return { ...json, oneOf: undefined, anyOf: json[alternatives].map(loosen) };
    if (json.items && !Array.isArray(json.items)) return { ...json, items: loosen(json.items) };
    if (!json.properties) return json;
    const properties = Object.entries(json.properties).map(([key, { description, default: fallback, ...rest }]) => [
      key,
      {
        anyOf: [loosen(rest), { $ref: "#/definitions/placeholder" }, { type: "null" }],
        description,
        default: fallback,
      },
    ]);
    return { ...json, properties: Object.fromEntries(properties) };
  };
  return loosen(written(schema));
}

export function tableOf(schema) {
  return ["| option | value | default | meaning |", "| --- | --- | --- | --- |", ...rowsOf(written(schema), "")].join(
    "\n",
  );
}

const alternativesOf = (json) => (json.anyOf ?? json.oneOf)?.flatMap(alternativesOf) ?? [json];

function rowsOf(json, prefix) {
  return alternativesOf(json).flatMap(({ properties = {}, required = [] }) =>
    Object.entries(properties).flatMap(([key, option]) => {
      if (!option.description) throw new Error(`the option "${prefix}${key}" has no .describe()`);
      const fallback = "default" in option ? `\`${textOf(option.default)}\`` : required.includes(key) ? "required" : "";
      const cells = [`\`${prefix}${key}\``, kindOf(option), fallback, option.description];
      return [
        `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`,
        ...rowsOf(option, `${prefix}${key}.`),
      ];
    }),
  );
}

const textOf = (value) => (typeof value === "string" && value.trim() !== "" ? value : JSON.stringify(value));

const KINDS = { string: "text", integer: "whole number", boolean: "true or false", array: "list", object: "map" };

function kindOf(json) {
  const kinds = alternativesOf(json).flatMap((each) => {
    if (each.title === "typescript") return "TypeScript only";
    if (each.pattern?.includes("ms|s|m|h|d")) return "duration";
    const values = each.enum ?? ("const" in each ? [each.const] : undefined);
    return (
      values?.map((value) => `\`${textOf(value)}\``) ?? [each.type].flat().map((type) => KINDS[type] ?? type ?? "any")
    );
  });
  return [...new Set(kinds)].join(", ");
}
