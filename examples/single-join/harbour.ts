import { iterableSpout } from "shamal";

export const cargoes = iterableSpout({
  outputs: ["ship", "cargo"],
  source: () => Object.entries({ Curlew: "dates", Petrel: "salt", Tern: "timber", Gannet: "pearls" }),
});

export const berths = iterableSpout({
  outputs: ["ship", "berth"],
  source: () => Object.entries({ Gannet: 1, Tern: 2, Curlew: 3, Petrel: 4 }),
});
