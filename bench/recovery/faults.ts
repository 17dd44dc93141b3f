/** Short, so that a run is. Storm's default is 20 s. */
export const SESSION_TIMEOUT_SECS = 6;
const NODE_LOST_SECS = SESSION_TIMEOUT_SECS + 5;
/** Stands for "no pause": a busy machine delays a tuple by less. */
const UNNOTICED_SECS = 0.5;

/** The faults that both hosts suffer, with the seconds within which Shamal's flow should resume. */
export const COMPARED = { "a child killed": 1, "a worker killed": 5 };

/** The same for Shamal alone. The names are those of the `faults` tests. */
export const SHAMAL_ONLY = {
  "a supervisor killed, then restarted": UNNOTICED_SECS,
  "the leading Nimbus killed": UNNOTICED_SECS,
  "the leading Nimbus frozen and thawed": UNNOTICED_SECS,
  "ZooKeeper's leader killed": UNNOTICED_SECS,
  "every ZooKeeper stopped for a while": UNNOTICED_SECS,
  "a whole node cut off silently": NODE_LOST_SECS,
  "a whole node killed": NODE_LOST_SECS,
};

export type Fault = keyof typeof COMPARED | keyof typeof SHAMAL_ONLY;

/** Each fault's pause, in seconds, as it is measured. */
export type Pauses = AsyncGenerator<[Fault, number]>;
