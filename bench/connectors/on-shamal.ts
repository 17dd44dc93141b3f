import { readAssignment } from "./assignment.ts";

const { comparison, job, meter } = await readAssignment();
export default comparison.topology(job, meter);
