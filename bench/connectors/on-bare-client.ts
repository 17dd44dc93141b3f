import { readAssignment } from "./assignment.ts";

const { comparison, job, meter } = await readAssignment();
await comparison.bare(job, meter);
