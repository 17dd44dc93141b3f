import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { unpackJar } from "../../../src/storm/jar/unpack-jar.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { zip } from "../../support/zip.ts";

function prepare(entries, alter = (bytes) => bytes) {
  const root = scratchFolder();
  const [jar, folder] = [zip(join(root, "app.jar"), entries), join(root, "out")];
  writeFileSync(jar, alter(readFileSync(jar)));
  mkdirSync(folder);
  return { root, folder, unpack: (named = []) => unpackJar(jar, folder, named) };
}

/** Rewrites the size that the central directory states for each entry. */
const statingSize = (size) => (bytes) => {
  for (let at = bytes.indexOf("PK\x01\x02"); at !== -1; at = bytes.indexOf("PK\x01\x02", at + 1)) {
    bytes.writeUInt16LE(8, at + 10);
    bytes.writeUInt32LE(size, at + 24);
  }
  return bytes;
};

test("takes the resources, the YAML and what is named, and no class", async () => {
  const { folder, unpack } = prepare({
    "resources/é dir/a.py": "a",
    "resources\\win\\b.py": "b",
    "resources/empty/": "",
    "resources/alias": { link: "é dir/a.py" },
    "conf/t.YML": "t",
    "dev.vars": "v",
    "com/x/Main.class": "c",
    "META-INF/x.yaml": "m",
  });
  const names = await unpack(["dev.vars"]);
  expect(names).toEqual(["resources/é dir/a.py", "resources/win/b.py", "resources/alias", "conf/t.YML", "dev.vars"]);
  expect(readdirSync(join(folder, "resources")).sort()).toEqual(["alias", "empty", "win", "é dir"]);
  expect(readFileSync(join(folder, "resources/alias"), "utf8")).toBe("a");
});

test.each([
  [{ "resources/../../escaped": "x" }, "outside the jar's folder"],
  [{ "resources\\..\\..\\escaped": "x" }, "outside the jar's folder"],
  [{ "/resources/a": "x" }, "outside the jar's folder"],
  [{ "resources/up": { link: "../.." } }, 'the link "resources/up" leads to nothing inside'],
  [{ "resources/gone": { link: "../../escaped" } }, 'the link "resources/gone" leads to nothing inside'],
  [{ "resources/a": { link: "." }, "resources/b": { link: "a/a/.." } }, 'the link "resources/b"'],
  [{ "resources/up": { link: "../.." }, "resources/up/escaped": "x" }, "another entry has taken its name"],
  [{ "resources/up": { link: "../.." }, "resources/up/escaped": { link: "." } }, "another entry has taken its name"],
])("%j is refused, and nothing leaves the folder", async (entries, message) => {
  const { root, unpack } = prepare(entries);
  await expect(unpack()).rejects.toThrow(message);
  expect(readdirSync(root).sort()).toEqual(["app.jar", "out"]);
});

test("a jar that states too large a size is refused before anything is written", async () => {
  const { folder, unpack } = prepare(
    { "resources/a": "", "resources/b": "", "resources/c": "" },
    statingSize(2 ** 32 - 2),
  );
  await expect(unpack()).rejects.toThrow("unpacks to more than the limit of 8 GiB");
  expect(readdirSync(folder)).toEqual([]);
});

test("an entry that is not what it states is refused", async () => {
  const { unpack } = prepare({ "resources/bomb": "0".repeat(10_000) }, statingSize(10));
  await expect(unpack()).rejects.toThrow('the entry "resources/bomb" cannot be unpacked');
});

test("too many resources are refused", async () => {
  const { unpack } = prepare(Object.fromEntries(Array.from({ length: 100_001 }, (_, n) => [`resources/${n}`, ""])));
  await expect(unpack()).rejects.toThrow("more resources than the limit of 100000");
});

test.each([() => "", () => "<html>404</html>", (bytes) => bytes.subarray(0, -30)])(
  "what is no jar is named: %#",
  async (alter) => {
    await expect(prepare({ "resources/a": "a" }, alter).unpack()).rejects.toThrow(
      "app.jar: this is no jar, or it was cut short",
    );
  },
);
