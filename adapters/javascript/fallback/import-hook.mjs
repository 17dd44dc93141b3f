// What preload.cjs does for `require`, for `import`.

/** @type {{ names: string[], adapter: string }} */
let fallback;

/** @param {typeof fallback} data */
export function initialize(data) {
  fallback = data;
}

/** @type {import("node:module").ResolveHook} */
export async function resolve(name, context, next) {
  try {
    return await next(name, context);
  } catch (error) {
    const missing = /** @type {NodeJS.ErrnoException} */ (error).code === "ERR_MODULE_NOT_FOUND";
    if (!missing || !fallback.names.includes(name)) throw error;
    // `import "./storm"` does not find the user's storm.js by itself.
    return name === "./storm" ? resolve("./storm.js", context, next) : next(fallback.adapter, context);
  }
}
