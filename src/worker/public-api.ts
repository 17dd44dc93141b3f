// What a user's module gets for `import "shamal"`. The API runs topologies, and a topology imports the API, so this
// import must go up the layers. It is only handed on: nothing in `worker/` calls it.
export * as shamal from "../index.ts";
