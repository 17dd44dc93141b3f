import { createWriteStream, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { describe } from "../../topology/describe.ts";
import { InvalidTopologyError, refuse } from "../../topology/problem.ts";

export const RESOURCES = "resources";
const MAX_ENTRIES = 500_000;
export const MAX_FILES = 100_000;
export const MAX_BYTES = 8 * 2 ** 30;
const MAX_LINK_BYTES = 4096;
const [FILE_TYPE, LINK] = [0o170000, 0o120000];

interface Member {
  readonly name: string;
  readonly entry: Entry;
}

/**
 * Unpacks `resources/`, the YAML files and those `named`, into an empty folder. Returns the files' names.
 * Rejects with an `InvalidTopologyError`.
 */
export async function unpackJar(jar: string, folder: string, named: readonly string[]): Promise<string[]> {
  let zip: ZipFile | undefined;
  let current: string | undefined;
  try {
    // Java reads every name as UTF-8, whatever the entry's flag says.
    zip = await yauzl.openPromise(jar, { decodeStrings: false, autoClose: false });
    const members = await membersOf(zip, jar, named);
    const links: Member[] = [];
    mkdirSync(join(folder, RESOURCES));
    for (const member of members) {
      current = member.name;
      const path = join(folder, member.name);
      const isFolder = member.name.endsWith("/");
      mkdirSync(isFolder ? path : dirname(path), { recursive: true });
      if (isLink(member.entry)) links.push(member);
      // A jar keeps no mode bits, so any file may be a program.
      else if (!isFolder)
        await pipeline(await zip.openReadStreamPromise(member.entry), createWriteStream(path, { mode: 0o755 }));
    }
    // Last, so that nothing is written through one.
    for (const { name, entry } of links) {
      current = name;
      if (entry.uncompressedSize > MAX_LINK_BYTES) throw new Error("the link's target is too long");
      symlinkSync(await text(await zip.openReadStreamPromise(entry)), join(folder, name));
    }
    const stray = links.find(({ name }) => !leadsInto(join(folder, name), join(folder, RESOURCES)));
    if (stray) {
      refuse(`the link ${describe(stray.name)} leads to nothing inside resources/. Pack the file itself.`, {
        file: jar,
      });
    }
    return members.map(({ name }) => name).filter((name) => !name.endsWith("/"));
  } catch (error) {
    if (error instanceof InvalidTopologyError) throw error;
    return refuse(faultOf(error as NodeJS.ErrnoException, current), { file: jar });
  } finally {
    zip?.close();
  }
}

/** Every limit is checked here, before anything is written. The reader holds each entry to its stated size. */
async function membersOf(zip: ZipFile, file: string, named: readonly string[]): Promise<Member[]> {
  const tooMuch = (what: string) => refuse(`this jar ${what}. Leave out what the topology does not need.`, { file });
  if (zip.entryCount > MAX_ENTRIES) tooMuch(`has ${zip.entryCount} entries, above the limit of ${MAX_ENTRIES}`);
  const members: Member[] = [];
  let bytes = 0;
  for await (const entry of zip.eachEntry()) {
    const name = entry.fileNameRaw.toString().replaceAll("\\", "/").replace(/^\.\//, "");
    if (yauzl.validateFileName(name) !== null) {
      refuse(`the entry ${describe(name)} would be unpacked outside the jar's folder. Nothing was run.`, { file });
    }
    if (!isWanted(name, entry, named)) continue;
    bytes += entry.uncompressedSize;
    if (members.push({ name, entry }) > MAX_FILES) tooMuch(`has more resources than the limit of ${MAX_FILES}`);
    if (bytes > MAX_BYTES) tooMuch("unpacks to more than the limit of 8 GiB");
  }
  return members;
}

function isWanted(name: string, entry: Entry, named: readonly string[]): boolean {
  if (name.startsWith(`${RESOURCES}/`)) return true;
  const isListed = /\.(ya?ml|properties)$/i.test(name) && !/^(META-INF|__MACOSX)\//.test(name);
  return (isListed || named.includes(name)) && !isLink(entry);
}

function isLink({ externalFileAttributes }: Entry): boolean {
  return ((externalFileAttributes >>> 16) & FILE_TYPE) === LINK;
}

function leadsInto(link: string, folder: string): boolean {
  try {
    return `${realpathSync.native(link)}${sep}`.startsWith(`${realpathSync.native(folder)}${sep}`);
  } catch {
    return false;
  }
}

function faultOf({ code, message }: NodeJS.ErrnoException, entry: string | undefined): string {
  if (entry === undefined) return "this is no jar, or it was cut short. Build or copy it again.";
  const what = `the entry ${describe(entry)} cannot be unpacked`;
  if (code === "ENOSPC") return `${what}: the temporary folder is full. Set TMPDIR to one with room.`;
  const isClash = ["EEXIST", "EISDIR", "ENOTDIR"].includes(code ?? "");
  return `${what}: ${isClash ? "another entry has taken its name, or its folder's" : message}. Build the jar again.`;
}
