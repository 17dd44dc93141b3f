// The entry point `shamal/trident`.
export {};
