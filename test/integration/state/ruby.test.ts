import { childStateContract, obeyingChild } from "../../state/keyed-contract.ts";

childStateContract(obeyingChild("ruby", "obey.rb"), "refused");
