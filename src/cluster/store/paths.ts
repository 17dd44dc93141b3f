import { ignoring, isStoreFault, type Step, type Store } from "./store.ts";

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** Makes the node, and those above it, where they are absent. */
export async function ensurePath(store: Store, path: string): Promise<void> {
  if (path === "/") return;
  try {
    await store.commit([{ op: "create", path }]).catch(ignoring("exists"));
  } catch (error) {
    if (!isStoreFault(error, "absent")) throw error;
    await ensurePath(store, parentOf(path));
    await ensurePath(store, path);
  }
}

/** The step that gives a node this data, whether or not it exists now. */
export async function stepToWrite(store: Store, path: string, data: Uint8Array): Promise<Step> {
  if (await store.read(path)) return { op: "set", path, data };
  await ensurePath(store, parentOf(path));
  return { op: "create", path, data };
}

export async function removeTree(store: Store, path: string): Promise<void> {
  await Promise.all((await store.children(path)).map((name) => removeTree(store, `${path}/${name}`)));
  try {
    await store.commit([{ op: "remove", path }]).catch(ignoring("absent"));
  } catch (error) {
    if (!isStoreFault(error, "not-empty")) throw error;
    await removeTree(store, path);
  }
}
