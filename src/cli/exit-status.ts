export const EXIT = { clean: 0, unclean: 1, usage: 2, interrupted: 130, terminated: 143 } as const;
