// LMDB's thread holds the folder's write lock while it waits for ours, and `process.exit` waits for that thread. So an
// exit during a write would never end, and no later run could open the folder. A kill is safe at any moment.
import process from "node:process";

let writes = 0;

function kill(): void {
  process.kill(process.pid, "SIGKILL");
}

export async function guardingExit<T>(write: () => Promise<T>): Promise<T> {
  if (writes++ === 0) process.on("exit", kill);
  try {
    return await write();
  } finally {
    if (--writes === 0) process.off("exit", kill);
  }
}
