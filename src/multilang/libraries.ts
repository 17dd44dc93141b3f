import { Buffer } from "node:buffer";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Settings } from "../topology/settings.ts";
import { cacheFolder } from "./cache-folder.ts";
import { childError } from "./child-error.ts";
import { Job, type JobOptions, SUCCESS } from "./job.ts";
import { isFile } from "./launch.ts";

/** The lists of libraries that a topology can name. `listName` is what the installer calls one when it packs it. */
export const LIBRARY_KINDS = [
  {
    setting: "shamal.python.requirements",
    language: "python",
    interpreter: "python3",
    installer: "install.py",
    listName: "requirements.txt",
  },
  {
    setting: "shamal.ruby.gemfile",
    language: "ruby",
    interpreter: "ruby",
    installer: "install.rb",
    listName: "Gemfile",
  },
] as const;

type LibraryKind = (typeof LIBRARY_KINDS)[number];
type Installation = Pick<LibraryKind, "installer"> & { readonly interpreter: string; readonly file: string };

const INTERPRETER = /^(python|ruby|node)[\d.]*$/;

/** A command that names its interpreter gets that language's libraries, built for it. Any other may start anything. */
export function installationsFor([program = ""]: readonly string[], settings: Settings): Installation[] {
  const language = INTERPRETER.exec(basename(program))?.[1];
  return LIBRARY_KINDS.flatMap((kind) => {
    const file = settings[kind.setting];
    if (file === null || (language !== undefined && language !== kind.language)) return [];
    return [{ installer: kind.installer, interpreter: language ? program : kind.interpreter, file }];
  });
}

export function installerPath(installer: string): string {
  return fileURLToPath(new URL(`../../adapters/libraries/${installer}`, import.meta.url));
}

/** A list usually lies beside the topology's file, which is one level above a folder named `resources`. */
export function findLibraryList(resources: string, file: string): string {
  const [within, beside] = [resolve(resources, file), resolve(resources, "..", file)];
  return !isFile(within) && basename(resources) === "resources" && isFile(beside) ? beside : within;
}

/** Installs what is missing, and returns the variables by which the child finds it. Rejects with an explanation. */
export async function provideLibraries(
  options: JobOptions,
  settings: Settings,
  resources: string,
): Promise<Record<string, string>> {
  const variables: Record<string, string> = {};
  for (const { interpreter, installer, file } of installationsFor(options.launch.command, settings)) {
    const command = [interpreter, installerPath(installer), findLibraryList(resources, file)];
    const env = { SHAMAL_LIBRARIES: join(cacheFolder(), "libraries"), ...options.launch.env, ...variables };
    const chunks: Buffer[] = [];
    const launch = { ...options.launch, command, env };
    const end = await new Job({ ...options, launch }, "", (chunk) => chunks.push(Buffer.from(chunk))).ended;
    if (end.cause !== SUCCESS) throw childError({ ...end, fix: undefined }, [], "the installer of its libraries");
    for (const [, name = "", value = ""] of Buffer.concat(chunks)
      .toString()
      .matchAll(/^(\w+)=(.*)$/gm))
      variables[name] = value;
  }
  return variables;
}
