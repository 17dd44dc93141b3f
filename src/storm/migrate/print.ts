// Writes parts of YAML files as one file again.
import { Document, isScalar, Pair, Scalar, type ScalarTag, YAMLMap, YAMLSeq } from "yaml";
import { isBean } from "../java-bean.ts";
import type { YamlNode } from "../yaml/node.ts";
import { unshield } from "../yaml/placeholders.ts";

const WIDTH = 110;

/** What was not text keeps its spelling, so `010` and `1.0` mean what they did. */
class Verbatim {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

const VERBATIM: ScalarTag = {
  tag: "verbatim",
  default: true,
  identify: (value) => value instanceof Verbatim,
  resolve: (text) => text,
  stringify: ({ value }) => (value as Verbatim).text || "null",
};

/** By node, what a person still has to do about it. */
export type Marks = ReadonlyMap<YamlNode, readonly string[]>;

export function printYaml(root: YamlNode, marks: Marks): string {
  const convert = (node: YamlNode): Scalar | YAMLSeq | YAMLMap => {
    const converted = isBean(node) ? new Scalar(node.className) : plain(node);
    const lines = (marks.get(node) ?? []).flatMap((mark) => wrap(`TODO: ${mark}`));
    if (lines.length > 0) converted.commentBefore = lines.map((line) => ` ${line}`).join("\n");
    return converted;
  };
  const plain = (node: YamlNode) => {
    if (node.kind === "scalar")
      return new Scalar(typeof node.value === "string" ? node.value : new Verbatim(node.text));
    if (node.kind === "list") {
      const items = node.items.map(convert);
      return Object.assign(new YAMLSeq(), { items, flow: items.every((item) => isScalar(item)) });
    }
    const items = [...node.entries].map(([key, { value }]) => new Pair(new Scalar(key), convert(value)));
    return Object.assign(new YAMLMap(), { items });
  };
  const document = new Document(undefined, { version: "1.1", customTags: [VERBATIM] });
  document.contents = convert(root);
  return unshield(document.toString({ directives: false, lineWidth: 0, flowCollectionPadding: false }));
}

function wrap(text: string): string[] {
  return (text.match(new RegExp(`\\S.{0,${WIDTH}}(?=\\s|$)|\\S+`, "g")) ?? []).map((line) => line.trimEnd());
}
