// The public API of `shamal/drpc`.

export { type DrpcClient, type DrpcClientOptions, drpcClient } from "./client.ts";
export { DrpcError, type DrpcErrorType } from "./error.ts";
export { type LinearDrpc, linearDrpc } from "./linear/builder.ts";
export { requestBolt } from "./linear/request-bolt.ts";
export { drpcResult } from "./result-bolt.ts";
export { drpcSpout } from "./spout.ts";
