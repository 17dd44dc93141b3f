import { spawnSync } from "node:child_process";
import { basename, join } from "node:path";
import { inScratchFolder } from "../multilang/scratch-folder.ts";
import { entriesAt } from "../storm/jar/folder-entries.ts";
import { writeJar } from "../storm/jar/write-jar.ts";
import type { Nimbus } from "../storm/nimbus/client.ts";
import { EXIT } from "./exit-status.ts";
import { type NimbusFlags, nimbusSession } from "./nimbus-session.ts";
import type { Output } from "./output.ts";
import { uploadProgress } from "./upload-progress.ts";

/** `shamal shell`. Returns the exit status: that of the user's command, which Storm would drop. */
export function shellCommand(
  folder: string,
  [program = "", ...args]: readonly string[],
  flags: NimbusFlags,
  output: Output,
): Promise<number> {
  if (basename(folder) !== "resources") {
    output.problem("warn", { message: `workers unpack only a folder named resources, and this is ${folder}.` });
  }
  return nimbusSession(flags, output, async (nimbus) => {
    let location: string;
    try {
      location = await uploadFolder(folder, nimbus, output);
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      output.error(`cannot pack ${folder}: ${error.message}`);
      return EXIT.unclean;
    }
    const { host, port } = nimbus.address;
    const { status, signal, error } = spawnSync(program, [...args, host, String(port), location], { stdio: "inherit" });
    if (error) output.error(`cannot start "${program}" (${(error as NodeJS.ErrnoException).code}).`);
    else if (signal) output.error(`"${program}" was ended by ${signal}.`);
    return status ?? EXIT.unclean;
  });
}

function uploadFolder(folder: string, nimbus: Nimbus, output: Output): Promise<string> {
  return inScratchFolder("shell", async (scratch) => {
    const jar = join(scratch, "resources.jar");
    await writeJar(jar, entriesAt(folder, basename(folder)));
    return nimbus.upload(jar, uploadProgress(output)).finally(() => output.showProgress([]));
  });
}
