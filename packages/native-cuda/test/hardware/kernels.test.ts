import { describe, test } from "vitest";
import { useRealCard } from "./real-card.ts";

const hasCard = useRealCard();

describe.each(Object.entries(import.meta.glob("../kernels/*.test.ts")))("%s", async (_, define) => {
  if (hasCard) await define();
  else test.skip("on a real card");
});
