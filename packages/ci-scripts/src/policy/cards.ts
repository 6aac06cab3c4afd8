import { InputError } from "../errors.ts";
import { amdProcessor } from "../targets/amd-processors.ts";
import { type AmdTarget, amdName, parseAmdTarget } from "../targets/amd-target.ts";
import { KNOWN_CAPABILITIES } from "../targets/cuda-releases.ts";
import { dotted } from "../targets/nvidia-architecture.ts";

export interface Card {
  /** `8.6` or `gfx942` */
  readonly target: string;
  /** The products that have this chip. Empty for one that is not in the table. */
  readonly name: string;
  /** An NVIDIA compute capability, or an AMD processor in the modes that it runs in. */
  readonly chip: number | AmdTarget;
}

const PRODUCTS: Readonly<Record<string, string>> = {
  "7.0": "V100",
  "7.5": "T4, RTX 20",
  "8.0": "A100, A30",
  "8.6": "A10, A40, RTX 30",
  "8.7": "Jetson Orin",
  "8.9": "L4, L40S, RTX 40",
  "9.0": "H100, H200, GH200",
  "10.0": "B200, GB200",
  "10.3": "B300, GB300",
  "12.0": "RTX 50, RTX PRO 6000",
  "12.1": "GB10",
  gfx908: "MI100",
  gfx90a: "MI200, MI210, MI250X",
  gfx942: "MI300, MI300X, MI325X",
  gfx950: "MI350X, MI355X",
  gfx1030: "Radeon RX 6800, RX 6900",
  gfx1100: "Radeon RX 7900",
  gfx1101: "Radeon RX 7700, RX 7800",
  gfx1102: "Radeon RX 7600",
  gfx1200: "Radeon RX 9060",
  gfx1201: "Radeon RX 9070",
};

export const KNOWN_CARDS: readonly Card[] = Object.keys(PRODUCTS).flatMap(
  (target) => cardOfTarget(target) ?? [],
);

/** Reads `--gpu`: capabilities (`8.6`, `sm_86`, `86`), AMD processors, or products (`H100`, `RTX 4090`). */
export function parseCards(list: string): Card[] {
  const entries = list
    .toLowerCase()
    .replace(/\b(nvidia|amd|geforce|instinct|radeon|jetson)\s+/g, "")
    .replace(/\b(rtx|rx|pro)\s+/g, "$1")
    .split(/[\s,;]+/)
    .filter((entry) => entry !== "");
  const cards = entries.map((entry) => cardOfTarget(entry) ?? cardOfProduct(entry));
  const unknown = entries.filter((_, index) => !cards[index]).map((entry) => JSON.stringify(entry));
  if (unknown.length > 0 || entries.length === 0) {
    throw new InputError(
      `--gpu does not know ${unknown.join(", ") || "an empty list"}. Name cards like 8.6, sm_90, gfx942 or H100.`,
    );
  }
  return [...new Map(cards.flatMap((card) => (card ? [[card.target, card] as const] : []))).values()];
}

function cardOfTarget(text: string): Card | undefined {
  const amd = parseAmdTarget(text);
  if (amd) {
    const features = amdProcessor(amd.processor)?.features ?? [];
    // The modes that cards start in, unless the text says otherwise.
    const sramecc = features.includes("sramecc") ? "+" : undefined;
    const xnack = features.includes("xnack") ? "-" : undefined;
    return { target: amdName(amd), name: PRODUCTS[amd.processor] ?? "", chip: { sramecc, xnack, ...amd } };
  }
  const match = /^(?:sm_?)?(\d{1,2})\.?(\d)a?$/.exec(text);
  const capability = Number(`${match?.[1]}${match?.[2]}`);
  if (!KNOWN_CAPABILITIES.includes(capability) && !(capability > 100 && capability < 200)) return undefined;
  const target = dotted({ capability, suffix: "" });
  return { target, name: PRODUCTS[target] ?? "", chip: capability };
}

function cardOfProduct(text: string): Card | undefined {
  const wanted = [text, `${text}x`, `${text}s`, text.replace(/^(rtx[2-5]0)\d0$/, "$1")];
  const productsOf = ({ name }: Card) =>
    name
      .toLowerCase()
      .replace(/radeon|jetson|\s/g, "")
      .split(",");
  return KNOWN_CARDS.find((card) => productsOf(card).some((product) => wanted.includes(product)));
}
