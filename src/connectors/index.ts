// The entry point `shamal/connectors`. A connector loads its client library when a task starts, not here.
export {};
