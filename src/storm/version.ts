/** `sparse run` insists that `storm` and `lein` name the same version. This is the one that Shamal is tested against. */
export const STORM_VERSION = "2.8.3";
