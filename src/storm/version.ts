/** `sparse run` insists that `storm` and `lein` name the same version. This is the one that Shamal is tested against. */
export const STORM_VERSION = "2.8.3";

/** What a cluster says of itself. sparse reads it as a Python package's version, and decides by it which calls there are. */
export const CLUSTER_VERSION = `${STORM_VERSION}+shamal`;
